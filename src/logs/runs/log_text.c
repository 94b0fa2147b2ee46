#include "logs/runs/log_text.h"

#include "base/text.h"
#include "base/units.h"
#include "logs/runs/log_writer.h"
#include "logs/runs/stored_log.h"

#include <string.h>

typedef struct {
    const PtLogTextOptions *options;
    FILE *file;
    GString *out;
    GString *held; /* the start of a line that goes on in the next piece */
    int64_t line;  /* that the next byte belongs to */
    bool inside_line;
} Writing;

void pt_log_line_append_visible(GString *out, const char *text, size_t length, bool disarmed)
{
    while (length && text[length - 1] == '\r')
        length--;
    const char *end = text + length;
    const char *overwrite = memrchr(text, '\r', length);
    for (text = overwrite ? overwrite + 1 : text; text < end;) {
        const char *tab = memchr(text, '\t', (size_t)(end - text));
        if (disarmed)
            pt_text_append_safe(out, text, (tab ? tab : end) - text, 0);
        else
            pt_text_append_printable(out, text, (size_t)((tab ? tab : end) - text));
        if (!tab)
            break;
        g_string_append_c(out, '\t');
        text = tab + 1;
    }
}

static void append_text(Writing *writing, const char *text, size_t length)
{
    if (writing->options->numbered && !writing->inside_line)
        g_string_append_printf(writing->out, "%6" G_GINT64_FORMAT "\t", writing->line);
    pt_log_line_append_visible(writing->out, text, length, true);
    writing->inside_line = true;
}

static void release_held(Writing *writing)
{
    if (writing->held->len)
        append_text(writing, writing->held->str, writing->held->len);
    g_string_truncate(writing->held, 0);
}

static void append_lines(Writing *writing, const char *text, const char *end)
{
    for (const char *newline; (newline = memchr(text, '\n', (size_t)(end - text))); text = newline + 1) {
        if (writing->held->len) {
            g_string_append_len(writing->held, text, newline - text);
            release_held(writing);
        } else {
            append_text(writing, text, (size_t)(newline - text));
        }
        g_string_append_c(writing->out, '\n');
        writing->inside_line = false;
        writing->line++;
    }
    g_string_append_len(writing->held, text, end - text);
    if (writing->held->len > PT_LOG_CHUNK_BYTES)
        release_held(writing);
}

static void state_gap(Writing *writing, const PtLogPiece *piece)
{
    release_held(writing);
    g_string_append_printf(writing->out,
                           "%s[portent: %s not stored, from line %" G_GINT64_FORMAT " to line %" G_GINT64_FORMAT "]\n",
                           writing->inside_line ? "\n" : "", pt_size_format((uint64_t)piece->skipped_bytes).text,
                           writing->line, piece->size ? piece->line : piece->line - 1);
    writing->inside_line = false;
}

static bool drain(Writing *writing, GError **error)
{
    size_t size = writing->out->len;
    bool written = fwrite(writing->out->str, 1, size, writing->file) == size && fflush(writing->file) == 0;
    g_string_truncate(writing->out, 0);
    return written || pt_fail_errno(error, "cannot write the log");
}

static bool write_piece(const PtLogPiece *piece, void *data, GError **error)
{
    Writing *writing = data;
    if (piece->skipped_bytes)
        state_gap(writing, piece);
    writing->line = piece->line;
    if (writing->options->raw) {
        g_string_append_len(writing->out, piece->text, (gssize)piece->size);
        writing->line += pt_count_line_ends(piece->text, piece->size);
        writing->inside_line = piece->size && piece->text[piece->size - 1] != '\n';
    } else {
        append_lines(writing, piece->text, piece->text + piece->size);
    }
    return drain(writing, error);
}

bool pt_run_write_log(PtStore *store, const PtRun *run, const PtLogTextOptions *options, FILE *file, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) held = g_string_new(NULL);
    Writing writing = {.options = options, .file = file, .out = out, .held = held, .line = 1};
    if (!pt_run_visit_log(store, run, write_piece, &writing, error))
        return false;
    release_held(&writing);
    if (writing.inside_line && !options->raw)
        g_string_append_c(out, '\n');
    return drain(&writing, error);
}
