#include "base/error.h"

#include <errno.h>

GQuark pt_error_quark(void)
{
    return g_quark_from_static_string("portent");
}

void pt_error_set(GError **error, PtErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(PT_ERROR, (int)code, format, arguments));
    va_end(arguments);
}

void pt_error_set_errno(GError **error, const char *format, ...)
{
    const char *reason = g_strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    pt_error_set(error, PT_ERROR_SYSTEM, "%s: %s", message, reason);
}
