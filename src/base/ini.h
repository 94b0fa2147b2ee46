/* Files of [SECTION] and NAME = VALUE lines. */
#pragma once

#include <glib.h>

/* Names above the first section go to `first_section`, and are refused if that is NULL. A message never quotes the
 * file, which may hold a secret. */
GKeyFile *pt_ini_load(const char *path, const char *first_section, GError **error);

/* The value, without a comment after it, or spaces or a pair of quotes around it. */
char *pt_ini_value(GKeyFile *file, const char *section, const char *name);
