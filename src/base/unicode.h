/* One spelling for text that Unicode can spell in several ways, such as an accented letter. */
#pragma once

#include <glib.h>

#define PT_BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* g_utf8_normalize, in time that grows with the length and not with its square. Bad bytes stay as they are. */
char *pt_unicode_normalize(const char *text, GNormalizeMode mode);

/* Replaces an owned string, unless it is NULL, by its composed form. */
void pt_unicode_compose(char **text);
