#include "logs/runs/log_lines.h"

#include "logs/runs/log_writer.h"
#include "logs/runs/stored_log.h"

#include <string.h>

typedef struct {
    int64_t first, last;
    PtStoredLineFunc visit;
    void *data;
    GString *held; /* the start of a line that goes on in the next piece */
    int64_t line;  /* that the next byte belongs to */
} Cutting;

static void release_held(Cutting *cutting)
{
    if (cutting->held->len)
        cutting->visit(cutting->line, cutting->held->str, cutting->held->len, cutting->data);
    g_string_truncate(cutting->held, 0);
}

static bool cut_piece(const PtLogPiece *piece, void *data, G_GNUC_UNUSED GError **error)
{
    Cutting *cutting = data;
    if (piece->line != cutting->line)
        release_held(cutting);
    cutting->line = piece->line;
    for (const char *text = piece->text, *end = text + piece->size; text < end && cutting->line <= cutting->last;) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        size_t length = (size_t)((newline ? newline : end) - text);
        bool wanted = cutting->line >= cutting->first;
        if (wanted && newline && !cutting->held->len)
            cutting->visit(cutting->line, text, length, cutting->data);
        else if (wanted && cutting->held->len < PT_LOG_CHUNK_BYTES)
            g_string_append_len(cutting->held, text, (gssize)length);
        if (!newline)
            break;
        if (cutting->held->len)
            release_held(cutting);
        cutting->line++;
        text = newline + 1;
    }
    return true;
}

bool pt_run_visit_lines(PtStore *store, const PtRun *run, int64_t first, int64_t last, PtStoredLineFunc visit,
                        void *data, GError **error)
{
    g_autoptr(GString) held = g_string_new(NULL);
    Cutting cutting = {first, last, visit, data, held, 0};
    if (!pt_run_visit_range(store, run, first, last, cut_piece, &cutting, error))
        return false;
    release_held(&cutting);
    return true;
}
