#include "logs/runs/stored_log.h"

#include "logs/runs/log_writer.h"
#include "logs/runs/run_rows.h"

#include <string.h>
#include <zstd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZSTD_DCtx, ZSTD_freeDCtx)

typedef struct {
    int64_t number, lines, bytes;
} Step;

typedef struct {
    PtStore *store;
    const PtRun *run;
    PtLogPieceFunc visit;
    void *data;
    ZSTD_DCtx *decompressor;
    char *text;
    int64_t earlier_lines; /* in the steps before this one */
    bool inside_line;
} Reading;

/* Fetches one chunk at a time, so that a slow visitor, such as a pager, holds no lock. `seq` is 0 past the last. */
static bool read_chunk(Reading *reading, const Step *step, int64_t *seq, int64_t *offset, PtLogPiece *piece,
                       GError **error)
{
    g_autoptr(PtQuery) query =
        pt_store_query(reading->store,
                       "SELECT seq, byte_offset, first_line, data FROM log_chunks "
                       "WHERE project = ?1 AND run_id = ?2 AND step = ?3 AND seq > ?4 ORDER BY seq LIMIT 1",
                       PT_VALUES(PT_RUN_KEY(reading->run), PT_INT(step->number), PT_INT(*seq)));
    *seq = pt_query_next(query) ? pt_query_int(query, 0) : 0;
    if (!*seq)
        return pt_query_check(query, error);

    size_t packed_size = 0;
    const void *packed = pt_query_blob(query, 3, &packed_size);
    size_t size = ZSTD_decompressDCtx(reading->decompressor, reading->text, PT_LOG_CHUNK_BYTES, packed, packed_size);
    if (ZSTD_isError(size) || size == 0 || pt_query_int(query, 2) < 1 ||
        pt_query_int(query, 2) - 1 > pt_query_int(query, 1))
        return pt_fail(error, PT_ERROR_CORRUPT, "%s: the log of run %.12s is damaged", pt_store_path(reading->store),
                       reading->run->id);
    *piece = (PtLogPiece){.text = reading->text,
                          .size = size,
                          .line = reading->earlier_lines + pt_query_int(query, 2),
                          .skipped_bytes = pt_query_int(query, 1) - *offset};
    *offset = pt_query_int(query, 1) + (int64_t)size;
    return true;
}

static bool visit_step(Reading *reading, const Step *step, GError **error)
{
    if (reading->inside_line && step->bytes &&
        !reading->visit(&(PtLogPiece){.text = "\n", .size = 1, .line = reading->earlier_lines}, reading->data, error))
        return false;

    int64_t seq = 0, offset = 0;
    while (offset < step->bytes) {
        PtLogPiece piece;
        if (!read_chunk(reading, step, &seq, &offset, &piece, error))
            return false;
        if (!seq) { /* the recording was killed before it stored its tail */
            piece = (PtLogPiece){
                .text = "", .line = reading->earlier_lines + step->lines + 1, .skipped_bytes = step->bytes - offset};
            offset = step->bytes;
        }
        if (!reading->visit(&piece, reading->data, error))
            return false;
        reading->inside_line = piece.size && piece.text[piece.size - 1] != '\n';
    }
    reading->earlier_lines += step->lines;
    return true;
}

static GArray *list_steps(PtStore *store, const PtRun *run, GError **error)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
    g_autoptr(PtQuery) query = pt_store_query(
        store, "SELECT step, lines, bytes FROM run_steps WHERE project = ?1 AND run_id = ?2 ORDER BY step",
        PT_VALUES(PT_RUN_KEY(run)));
    while (pt_query_next(query)) {
        Step step = {pt_query_int(query, 0), pt_query_int(query, 1), pt_query_int(query, 2)};
        g_array_append_val(steps, step);
    }
    return pt_query_check(query, error) ? g_steal_pointer(&steps) : NULL;
}

bool pt_run_visit_log(PtStore *store, const PtRun *run, PtLogPieceFunc visit, void *data, GError **error)
{
    g_autoptr(GArray) steps = list_steps(store, run, error);
    if (!steps)
        return false;
    g_autoptr(ZSTD_DCtx) decompressor = ZSTD_createDCtx();
    g_autofree char *text = g_malloc(PT_LOG_CHUNK_BYTES);
    Reading reading = {store, run, visit, data, decompressor, text, 0, false};
    for (guint i = 0; i < steps->len; i++)
        if (!visit_step(&reading, &g_array_index(steps, Step, i), error))
            return false;
    return true;
}

typedef struct {
    GString *text;
    int64_t line; /* that the next byte belongs to */
} Loading;

static bool append_piece(const PtLogPiece *piece, void *data, G_GNUC_UNUSED GError **error)
{
    Loading *loading = data;
    for (; loading->line < piece->line; loading->line++)
        g_string_append_c(loading->text, '\n');
    g_string_append_len(loading->text, piece->text, (gssize)piece->size);
    loading->line += pt_count_line_ends(piece->text, piece->size);
    return true;
}

GBytes *pt_run_load_log(PtStore *store, const PtRun *run, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!pt_run_visit_log(store, run, append_piece, &(Loading){text, 1}, error))
        return NULL;
    return g_string_free_to_bytes(g_steal_pointer(&text));
}

typedef struct {
    PtScanner *scanner;
    bool abridged;
} Scan;

static bool scan_piece(const PtLogPiece *piece, void *data, G_GNUC_UNUSED GError **error)
{
    Scan *scan = data;
    if (piece->skipped_bytes) {
        scan->abridged = true;
        pt_scanner_finish(scan->scanner);
        pt_scanner_restart(scan->scanner, (uint64_t)piece->line, 0);
    }
    pt_scanner_feed(scan->scanner, piece->text, piece->size);
    return true;
}

bool pt_run_scan_log(PtStore *store, const PtRun *run, PtLineSink sink, void *context, bool *abridged, GError **error)
{
    g_autoptr(PtScanner) scanner = pt_scanner_new(sink, context);
    Scan scan = {.scanner = scanner};
    if (!pt_run_visit_log(store, run, scan_piece, &scan, error))
        return false;
    pt_scanner_finish(scanner);
    if (abridged)
        *abridged = scan.abridged;
    return true;
}
