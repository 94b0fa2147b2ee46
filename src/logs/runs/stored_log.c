#include "logs/runs/stored_log.h"

#include "base/packing.h"
#include "base/text.h"
#include "logs/runs/log_writer.h"
#include "logs/runs/run_rows.h"

#include <string.h>

typedef struct {
    int64_t number, lines, bytes;
} Step;

typedef struct {
    PtStore *store;
    const PtRun *run;
    PtLogPieceFunc visit;
    void *data;
    char *text;
    int64_t earlier_lines; /* in the steps before this one */
    bool inside_line;
    int64_t first, last; /* the lines that are wanted */
} Reading;

typedef struct {
    int64_t seq, offset, first_line;
    GBytes *packed;
} Chunk;

enum {
    FETCHED_CHUNKS = 32
};

static void clear_chunk(void *chunk)
{
    g_clear_pointer(&((Chunk *)chunk)->packed, g_bytes_unref);
}

/* Fetches a few chunks at a time, so that a slow visitor, such as a pager, holds no lock. */
static GArray *fetch_chunks(const Reading *reading, const Step *step, int64_t after, int64_t through, GError **error)
{
    g_autoptr(PtQuery) query = pt_store_query(
        reading->store,
        "SELECT seq, byte_offset, first_line, data FROM log_chunks "
        "WHERE project = ?1 AND run_id = ?2 AND step = ?3 AND seq > ?4 AND seq <= ?5 ORDER BY seq LIMIT ?6",
        PT_VALUES(PT_RUN_KEY(reading->run), PT_INT(step->number), PT_INT(after), PT_INT(through),
                  PT_INT(FETCHED_CHUNKS)));
    g_autoptr(GArray) chunks = g_array_new(FALSE, FALSE, sizeof(Chunk));
    g_array_set_clear_func(chunks, clear_chunk);
    while (pt_query_next(query)) {
        Chunk chunk = {pt_query_int(query, 0), pt_query_int(query, 1), pt_query_int(query, 2),
                       pt_query_copy_bytes(query, 3)};
        g_array_append_val(chunks, chunk);
    }
    return pt_query_check(query, error) ? g_steal_pointer(&chunks) : NULL;
}

#define CHUNK_BETWEEN                                                                                                  \
    "SELECT seq, first_line FROM log_chunks WHERE project = ?1 AND run_id = ?2 AND step = ?3 AND seq > ?4 "            \
    "AND seq <= ?5 ORDER BY seq"

/* Sets `seq` to that of the step's last chunk that starts before its line `line`, or to 0. An index on lines would do
 * this too, at a cost to every stored chunk. */
static bool bisect(const Reading *reading, const Step *step, int64_t line, int64_t *seq, GError **error)
{
    *seq = 0;
    for (int64_t low = 0, high = G_MAXINT64, middle = high; low < high;) {
        /* The chunk nearest the middle: below it or, where there is none, above. */
        bool below = low < middle;
        g_autoptr(PtQuery) query = pt_store_query(
            reading->store, below ? CHUNK_BETWEEN " DESC LIMIT 1" : CHUNK_BETWEEN " LIMIT 1",
            PT_VALUES(PT_RUN_KEY(reading->run), PT_INT(step->number), PT_INT(low), PT_INT(below ? middle : high)));
        if (!pt_query_next(query)) {
            if (!pt_query_check(query, error))
                return false;
            low = below ? middle : high;
            continue;
        }
        int64_t found = pt_query_int(query, 0);
        if (pt_query_int(query, 1) < line) {
            *seq = found;
            low = MAX(found, middle);
        } else {
            high = found - 1;
        }
        middle = low + (high - low) / 2;
    }
    return true;
}

static bool visit_piece(Reading *reading, const PtLogPiece *piece, GError **error)
{
    reading->inside_line = piece->size && piece->text[piece->size - 1] != '\n';
    return reading->visit(piece, reading->data, error);
}

/* `offset` is where the chunk before it ended, or -1 if that one was not read. */
static bool visit_chunk(Reading *reading, const Chunk *chunk, int64_t *offset, GError **error)
{
    size_t packed_size = 0;
    const void *packed = chunk->packed ? g_bytes_get_data(chunk->packed, &packed_size) : NULL;
    size_t size = pt_unpack_into(packed, packed_size, reading->text, PT_LOG_CHUNK_BYTES);
    if (size == 0 || chunk->first_line < 1 || chunk->first_line - 1 > chunk->offset)
        return pt_fail(error, PT_ERROR_CORRUPT,
                       "%s: the log of run %.12s is damaged; restore the store, or name another run",
                       pt_store_path(reading->store), reading->run->id);
    /* Small chunks may have been joined since the last was read. */
    size_t seen = (size_t)CLAMP(*offset - chunk->offset, 0, (int64_t)size);
    PtLogPiece piece = {.text = reading->text + seen,
                        .size = size - seen,
                        .line = reading->earlier_lines + chunk->first_line + pt_count_line_ends(reading->text, seen),
                        .skipped_bytes = *offset < 0 ? 0 : MAX(chunk->offset - *offset, 0)};
    *offset = chunk->offset + (int64_t)size;
    return visit_piece(reading, &piece, error);
}

static bool visit_step(Reading *reading, const Step *step, GError **error)
{
    if (reading->inside_line && step->bytes &&
        !visit_piece(reading, &(PtLogPiece){.text = "\n", .size = 1, .line = reading->earlier_lines}, error))
        return false;

    /* A chunk may start inside its first line, so a line begins in the last chunk that starts before it. */
    int64_t first = reading->first - reading->earlier_lines, last = reading->last - reading->earlier_lines;
    int64_t seq = 0, through = G_MAXINT64;
    if ((first > 1 && !bisect(reading, step, first, &seq, error)) ||
        (last < step->lines && !bisect(reading, step, last + 1, &through, error)))
        return false;
    int64_t offset = seq ? -1 : 0;
    seq = MAX(seq - 1, 0);
    for (bool more = true; more && offset < step->bytes;) {
        g_autoptr(GArray) chunks = fetch_chunks(reading, step, seq, through, error);
        if (!chunks)
            return false;
        for (guint i = 0; i < chunks->len && offset < step->bytes; i++) {
            seq = g_array_index(chunks, Chunk, i).seq;
            if (!visit_chunk(reading, &g_array_index(chunks, Chunk, i), &offset, error))
                return false;
        }
        more = chunks->len == FETCHED_CHUNKS;
    }
    /* The recording may have been killed before it stored its tail. */
    PtLogPiece lost = {
        .text = "", .line = reading->earlier_lines + step->lines + 1, .skipped_bytes = step->bytes - offset};
    return last < step->lines || offset >= step->bytes || visit_piece(reading, &lost, error);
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

bool pt_run_visit_range(PtStore *store, const PtRun *run, int64_t first, int64_t last, PtLogPieceFunc visit, void *data,
                        GError **error)
{
    g_autoptr(GArray) steps = list_steps(store, run, error);
    if (!steps)
        return false;
    g_autofree char *text = g_malloc(PT_LOG_CHUNK_BYTES);
    Reading reading = {store, run, visit, data, text, .first = first, .last = last};
    for (guint i = 0; i < steps->len && reading.earlier_lines < last; i++) {
        const Step *step = &g_array_index(steps, Step, i);
        if ((first <= 1 || first <= reading.earlier_lines + step->lines) && !visit_step(&reading, step, error))
            return false;
        reading.earlier_lines += step->lines;
    }
    return true;
}

bool pt_run_visit_log(PtStore *store, const PtRun *run, PtLogPieceFunc visit, void *data, GError **error)
{
    return pt_run_visit_range(store, run, 1, G_MAXINT64, visit, data, error);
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
    bool abridged, started;
} Scan;

static bool scan_piece(const PtLogPiece *piece, void *data, G_GNUC_UNUSED GError **error)
{
    Scan *scan = data;
    scan->abridged |= piece->skipped_bytes != 0;
    if (piece->skipped_bytes || (!scan->started && piece->line > 1)) {
        pt_scanner_finish(scan->scanner);
        pt_scanner_restart(scan->scanner, (uint64_t)piece->line, 0);
    }
    scan->started = true;
    pt_scanner_feed(scan->scanner, piece->text, piece->size);
    return true;
}

static bool scan_from(PtStore *store, const PtRun *run, int64_t first, PtLineSink sink, void *context, bool *abridged,
                      GError **error)
{
    g_autoptr(PtScanner) scanner = pt_scanner_new(sink, context);
    Scan scan = {.scanner = scanner};
    if (!pt_run_visit_range(store, run, first, G_MAXINT64, scan_piece, &scan, error))
        return false;
    pt_scanner_finish(scanner);
    if (abridged)
        *abridged = scan.abridged;
    return true;
}

bool pt_run_scan_log(PtStore *store, const PtRun *run, PtLineSink sink, void *context, bool *abridged, GError **error)
{
    return scan_from(store, run, 1, sink, context, abridged, error);
}

bool pt_run_scan_tail(PtStore *store, const PtRun *run, int64_t first, PtLineSink sink, void *context, GError **error)
{
    return scan_from(store, run, first, sink, context, NULL, error);
}
