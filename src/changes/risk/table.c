#include "changes/risk/table.h"

#include <math.h>
#include <xxhash.h>

/* Only these are learnt from: other columns of published tables give the label away. */
static const char *const METRICS[] = {"la|lines_added|added",
                                      "ld|lines_deleted|deleted",
                                      "ns",
                                      "nd",
                                      "nf|files",
                                      "entropy|entrophy|ent",
                                      "lt",
                                      "ndev",
                                      "age",
                                      "nuc",
                                      "exp|aexp",
                                      "rexp|arexp",
                                      "sexp|asexp",
                                      "fix|bugfix"};
enum {
    ADDED,
    DELETED,
    N_METRICS = G_N_ELEMENTS(METRICS),
    FIX = N_METRICS - 1,
    /* In the layout of Cabral et al., a row of this commit_type repeats a change on the day its defect was found. */
    TYPE_FOUND = 3,
};

/* A rough law of size, until the table's own labels correct it. */
#define PRIOR_BIAS (-2.5F)
#define PRIOR_SLOPE 0.45F

typedef struct {
    int metrics[N_METRICS], label, time, days, found_at, type;
} Columns;

typedef struct {
    float metrics[N_METRICS];
    double time, found_at; /* found_at is infinite for a clean change, and NAN if it is not given */
    uint32_t line;
    bool repeat;
} Row;

static bool find_columns(const PtTableReader *reader, Columns *columns, GError **error)
{
    for (size_t i = 0; i < N_METRICS; i++)
        columns->metrics[i] = pt_table_reader_find(reader, METRICS[i]);
    columns->days = pt_table_reader_find(reader, "days_to_fix|delay_days");
    columns->found_at = pt_table_reader_find(reader, "known_at|found_at|fixed_at");
    columns->type = pt_table_reader_find(reader, "commit_type");
    columns->label = pt_table_reader_require(reader, "inducing|contains_bug|buggy|bug", error);
    if (columns->label < 0 || pt_table_reader_require(reader, METRICS[ADDED], error) < 0)
        return false;
    columns->time = pt_table_reader_require(
        reader, "committed_at|timestamp|author_date_unix_timestamp|author_date|commit_date|date|time", error);
    return columns->time >= 0;
}

static bool read_row(PtTableReader *reader, const Columns *columns, Row *row, GError **error)
{
    double value;
    for (size_t i = 0; i < N_METRICS; i++) {
        if (!(i == FIX ? pt_table_reader_boolean : pt_table_reader_number)(reader, columns->metrics[i], &value, error))
            return false;
        row->metrics[i] = isnan(value) ? NAN : (float)CLAMP(value, -1e30, 1e30);
    }
    double label;
    double days;
    if (!pt_table_reader_boolean(reader, columns->label, &label, error) ||
        !pt_table_reader_date(reader, columns->time, &row->time, error) ||
        !pt_table_reader_date(reader, columns->found_at, &row->found_at, error) ||
        !pt_table_reader_number(reader, columns->days, &days, error) ||
        !pt_table_reader_number(reader, columns->type, &value, error))
        return false;
    if (isnan(row->time) || isnan(label))
        return pt_table_reader_fail(reader, error, "%s is empty; fill it in, or delete the row",
                                    pt_table_reader_column_name(reader, isnan(label) ? columns->label : columns->time));
    if (isnan(row->found_at))
        row->found_at = row->time + days * PT_DAY_SECONDS;
    if (label == 0)
        row->found_at = INFINITY;
    row->repeat = value == TYPE_FOUND;
    row->line = (uint32_t)pt_table_reader_line(reader);
    return true;
}

static int compare_times(const void *first, const void *second)
{
    const Row *a = first;
    const Row *b = second;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time) : a->repeat - b->repeat;
}

static guint hash_metrics(const void *row)
{
    return (guint)XXH3_64bits(row, sizeof(float[N_METRICS]));
}

static gboolean same_metrics(const void *first, const void *second)
{
    return memcmp(first, second, sizeof(float[N_METRICS])) == 0;
}

/* Gives each repeat's time to the oldest undated defect with the same metrics, and drops the repeats. A defect that no
 * row repeats was found after the table's end. */
static void fold_repeats(GArray *rows)
{
    g_autoptr(GHashTable) undated =
        g_hash_table_new_full(hash_metrics, same_metrics, NULL, (GDestroyNotify)g_queue_free);
    Row *all = (Row *)(void *)rows->data;
    for (Row *row = all; row < all + rows->len; row++) {
        GQueue *queue = g_hash_table_lookup(undated, row->metrics);
        if (row->repeat && queue && queue->length) {
            ((Row *)g_queue_pop_head(queue))->found_at = row->time;
        } else if (!row->repeat && isnan(row->found_at)) {
            if (!queue)
                g_hash_table_insert(undated, row->metrics, queue = g_queue_new());
            g_queue_push_tail(queue, row);
            row->found_at = G_MAXDOUBLE;
        }
    }
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++)
        if (!all[i].repeat)
            all[kept++] = all[i];
    g_array_set_size(rows, kept);
}

/* The first position after `own` whose change was made later than `time`. */
static uint32_t position_after(const GArray *rows, uint32_t own, double time)
{
    uint32_t low = own + 1;
    uint32_t high = rows->len;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (g_array_index(rows, Row, middle).time > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static PtChangeStream *stream_of(const GArray *rows, double wait)
{
    PtChangeStream *stream = g_new(PtChangeStream, 1);
    *stream = (PtChangeStream){.changes = g_new(PtStreamChange, rows->len),
                               .features = g_new(float, (size_t)rows->len *N_METRICS),
                               .count = rows->len,
                               .n_features = N_METRICS};
    for (uint32_t i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        double found_at = isnan(row->found_at) ? row->time + wait : row->found_at;
        uint32_t blamed_from = isinf(found_at) ? PT_NEVER : position_after(rows, i, found_at);
        float added = fmaxf(row->metrics[ADDED], 0);
        stream->changes[i] = (PtStreamChange){.time = row->time,
                                              .blamed_from = blamed_from,
                                              .named_from = blamed_from,
                                              .source = row->line,
                                              .added = added,
                                              .changed = added + fmaxf(row->metrics[DELETED], 0),
                                              .prior = PRIOR_BIAS + PRIOR_SLOPE * log1pf(added)};
        memcpy(stream->features + (size_t)i * N_METRICS, row->metrics, sizeof row->metrics);
    }
    return stream;
}

PtChangeStream *pt_change_table_load(const char *path, const PtTableOptions *options, double wait, bool *has_delays,
                                     GError **error)
{
    g_autoptr(PtTableReader) reader = pt_table_reader_open(path, options, error);
    Columns columns;
    if (!reader || !find_columns(reader, &columns, error))
        return NULL;
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Row));
    GError *failure = NULL;
    while (!failure && pt_table_reader_next(reader, &failure)) {
        Row row;
        if (read_row(reader, &columns, &row, &failure)) {
            g_array_append_val(rows, row);
        } else if (options && options->on_bad_row) {
            options->on_bad_row(failure->message, options->on_bad_row_data);
            g_clear_error(&failure);
        }
    }
    if (!failure && !rows->len)
        pt_error_set(&failure, PT_ERROR_INPUT, "%s has no rows; give it one for each commit", path);
    if (failure) {
        g_propagate_error(error, failure);
        return NULL;
    }
    g_array_sort(rows, compare_times);
    if (columns.type >= 0)
        fold_repeats(rows);
    *has_delays = columns.type >= 0 || columns.days >= 0 || columns.found_at >= 0;
    return stream_of(rows, wait);
}
