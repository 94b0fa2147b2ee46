/* Reading a log while it grows. Where a service's offsets cannot be trusted, the whole log is read each time, and the
 * place in it is found by counting lines, since line ends and notes differ between a service's routes. */
#include "providers/ci/service.h"

#include <string.h>

bool pt_ci_check_live(const PtCi *ci, GError **error)
{
    return ci->service->read_on ||
           pt_fail(error, PT_ERROR_USAGE,
                   "only GitLab and Jenkins jobs can be watched from outside; run `portent watch` inside this one "
                   "(see `portent init`), or give the address to `portent explain` when it has ended");
}

double pt_ci_lag(const PtCi *ci)
{
    return ci->service->lag;
}

static void advance(PtCiCursor *cursor, GBytes *text)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(text, &size);
    for (size_t i = 0; i < size; i++) {
        cursor->lines += bytes[i] == '\n';
        cursor->column = bytes[i] == '\n' ? 0 : cursor->column + 1;
    }
}

GBytes *pt_ci_rest_of(GBytes *log, PtCiCursor *cursor)
{
    size_t size = 0, at = 0;
    const char *bytes = g_bytes_get_data(log, &size);
    for (uint64_t line = 0; line < cursor->lines && at < size; line++) {
        const char *end = memchr(bytes + at, '\n', size - at);
        at = end ? (size_t)(end + 1 - bytes) : size;
    }
    for (uint64_t column = 0; column < cursor->column && at < size && bytes[at] != '\n'; column++)
        at++;
    GBytes *rest = at < size ? g_bytes_new_from_bytes(log, at, size - at) : g_bytes_new(NULL, 0);
    advance(cursor, rest);
    return rest;
}

GBytes *pt_ci_read_on(PtCi *ci, const PtCiRun *run, PtCiCursor *cursor, GError **error)
{
    if (!run->log_url)
        return g_bytes_new(NULL, 0);
    GBytes *text = cursor->reads_whole ? NULL : ci->service->read_on(ci, run, cursor, error);
    if (text)
        advance(cursor, text);
    if (!cursor->reads_whole)
        return text;
    g_autoptr(GBytes) log = pt_ci_download(ci, run->log_url, error);
    return log ? pt_ci_rest_of(log, cursor) : NULL;
}
