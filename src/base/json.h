/* Making and reading jansson's values. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdint.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Values that always exist: bytes that are not UTF-8 become U+FFFD; NULL, NAN and infinity become null. */
json_t *pt_json_text(const char *text);
json_t *pt_json_number(double value);
json_t *pt_json_texts(const GPtrArray *texts);
/* Microseconds since 1970 as ISO 8601 in UTC; 0 becomes null. */
json_t *pt_json_time(int64_t microseconds);

/* These lend the member at a path such as "commit.id", or give NULL. `json` may be NULL. */
json_t *pt_json_at(const json_t *json, const char *path);
const char *pt_json_string_at(const json_t *json, const char *path);
