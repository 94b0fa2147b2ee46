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

bool pt_error_may_pass(const GError *error)
{
    return g_error_matches(error, PT_ERROR, PT_ERROR_BUSY) || g_error_matches(error, PT_ERROR, PT_ERROR_UNAVAILABLE);
}

const char *pt_errno_remedy(int cause)
{
    switch (cause) {
    case ENOENT:
    case ENOTDIR:
    case ELOOP:
    case ENAMETOOLONG:
        return "; check the path";
    case EISDIR:
        return "; name a file in it";
    case EACCES:
    case EPERM:
        return "; check the permissions";
    case EROFS:
        return "; write somewhere else";
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return "; free some space, or write somewhere else";
    case EPIPE:
        return "; see why the program that reads it ended";
    case EBADF:
        return "; redirect it to a file or a pipe";
    case EMFILE:
    case ENFILE:
        return "; raise the limit of open files (ulimit -n)";
    case ENOMEM:
    case EAGAIN:
        return "; free some memory or processes, and try again";
    case EIO:
        return "; check the disk";
    default:
        return "";
    }
}

void pt_error_set_errno(GError **error, const char *format, ...)
{
    int cause = errno;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    pt_error_set(error, PT_ERROR_SYSTEM, "%s: %s%s", message, g_strerror(cause), pt_errno_remedy(cause));
}
