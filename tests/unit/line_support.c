#include "line_support.h"

#include <string.h>

static void keep_lines(const PtLine *lines, size_t count, void *kept)
{
    for (size_t i = 0; i < count; i++) {
        PtLine line = lines[i];
        char *text = g_malloc0(line.text_length + 1);
        line.text = memcpy(text, line.text, line.text_length);
        line.raw = NULL;
        g_array_append_val((GArray *)kept, line);
    }
}

static void clear_line(void *line)
{
    g_free((char *)((PtLine *)line)->text);
}

GArray *pt_test_scan_blocks(const char *log, size_t size, size_t block, GRand *random)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(PtLine));
    g_array_set_clear_func(lines, clear_line);
    g_autoptr(PtScanner) scanner = pt_scanner_new(keep_lines, lines);
    for (size_t at = 0; at < size;) {
        size_t count = random ? (size_t)g_rand_int_range(random, 1, (int)block + 1) : block;
        count = MIN(count, size - at);
        g_autofree char *exact = g_memdup2(log + at, count); /* so that ASan sees a read past it */
        pt_scanner_feed(scanner, exact, count);
        at += count;
        PtLine unfinished;
        if (random && g_rand_int_range(random, 0, 16) == 0)
            pt_scanner_peek(scanner, &unfinished);
    }
    pt_scanner_finish(scanner);
    return lines;
}

GArray *pt_test_scan(const char *log)
{
    return pt_test_scan_blocks(log, strlen(log), SIZE_MAX, NULL);
}
