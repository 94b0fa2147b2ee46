#include "logs/line/source.h"

PtSource *pt_log_open(const char *path, GError **error)
{
    return pt_source_open(path, "log", error);
}

bool pt_log_scan(const char *path, PtLineSink sink, void *context, GError **error)
{
    g_autoptr(PtSource) source = pt_log_open(path, error);
    if (!source)
        return false;
    g_autoptr(PtScanner) scanner = pt_scanner_new(sink, context);
    size_t size;
    do {
        const char *bytes = NULL;
        if (!pt_source_read(source, &bytes, &size, error))
            return false;
        pt_scanner_feed(scanner, bytes, size);
    } while (size);
    pt_scanner_finish(scanner);
    return true;
}
