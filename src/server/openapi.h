/* The OpenAPI document, joined from the fragments in src/server/api. */
#pragma once

#include "base/output.h"

/* Each operation gets its `security` from its route, and the shared error as its default reply. */
json_t *pt_openapi_new(GError **error);

/* Lends the description of a route, or gives NULL. */
json_t *pt_openapi_operation(json_t *document, const char *method, const char *path);
