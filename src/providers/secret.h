/* Tokens and webhook addresses. They come from the environment or a file, never from a flag or portent.ini. */
#pragma once

#include "base/error.h"

/* Sets `secret` to the value of the first of the NULL-terminated `variables` that is set, or to the contents of the
 * file that the same name with _FILE names, or to NULL. It fails only on a file that it cannot read. */
bool pt_secret_find(const char *const *variables, char **secret, GError **error);

/* The same where one is needed. With none it is PT_ERROR_DENIED, and the message names the first variable. */
char *pt_secret_require(const char *const *variables, GError **error);

/* Header lines for HTTP authentication. */
char *pt_secret_bearer_header(const char *token); /* NULL for NULL */
char *pt_secret_basic_header(const char *user, const char *password);

/* The value of the first of the NULL-terminated `variables` that is set, or NULL. */
const char *pt_service_setting(const char *const *variables);

/* Until it is called with NULL, this thread reads the borrowed `settings`, by name, in place of the environment. */
void pt_service_use_settings(GHashTable *settings);
