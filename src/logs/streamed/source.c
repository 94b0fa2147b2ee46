#include "logs/streamed/source.h"

#include "base/packing.h"
#include "base/text.h"
#include "logs/runs/neighbours.h"
#include "logs/runs/recurrence.h"
#include "logs/runs/run_rows.h"

#include <string.h>

#define STEP_KEY(parcel) PT_TEXT((parcel)->project), PT_TEXT((parcel)->run_id), PT_INT((parcel)->step)

/* Stops at a hole: the tail of a log past its limit comes with the finished run. */
static bool read_text(PtParcel *parcel, PtStore *store, GString *text, GError **error)
{
    g_autoptr(PtQuery) query =
        pt_store_query(store,
                       "SELECT seq, byte_offset, first_line, data FROM log_chunks "
                       "WHERE project = ?1 AND run_id = ?2 AND step = ?3 AND seq > ?4 ORDER BY seq",
                       PT_VALUES(STEP_KEY(parcel), PT_INT(parcel->from.offset)));
    g_autofree char *chunk = g_malloc(PT_LOG_CHUNK_BYTES);
    while (pt_query_next(query)) {
        int64_t sent = parcel->from.offset + (int64_t)text->len - pt_query_int(query, 1);
        if (sent < 0 || pt_query_int(query, 0) - parcel->from.offset > PT_LOG_CHUNK_BYTES)
            break;
        size_t packed_size = 0;
        const void *packed = pt_query_blob(query, 3, &packed_size);
        size_t size = pt_unpack_into(packed, packed_size, chunk, PT_LOG_CHUNK_BYTES);
        if ((int64_t)size <= sent)
            return pt_fail(error, PT_ERROR_CORRUPT, "%s: the log of run %.12s is damaged", pt_store_path(store),
                           parcel->run_id);
        if (!text->len)
            parcel->first_line = pt_query_int(query, 2) + pt_count_line_ends(chunk, (size_t)sent);
        g_string_append_len(text, chunk + sent, (gssize)size - sent);
    }
    return pt_query_check(query, error);
}

static void add_opening(PtParcel *parcel, const PtRun *run, PtQuery *step)
{
    PtRunContext opening = {
        .job = g_strdup(run->job),
        .branch = g_strdup(run->branch),
        .default_branch = g_strdup(*run->lineage ? "" : run->branch),
        .commit = g_strdup(run->commit),
        .run = g_strdup(run->name),
        .attempt = run->attempt,
        .step = pt_query_copy_text(step, 0),
        .pull_request = g_strdup(run->pull_request),
        .url = g_strdup(run->url),
        .source_branch = g_strdup(run->source_branch),
    };
    parcel->opening = g_memdup2(&opening, sizeof opening);
    parcel->command = pt_query_copy_text(step, 1);
}

static bool add_alert_lines(PtParcel *parcel, PtStore *store, const PtRun *run, GError **error)
{
    g_autoptr(GArray) causes = pt_run_load_causes(store, run, error);
    for (guint i = 0; causes && i < causes->len; i++) {
        const PtRunCause *cause = &g_array_index(causes, PtRunCause, i);
        if (cause->line > parcel->earlier_lines)
            pt_parcel_add_alert_line(parcel, cause->line - parcel->earlier_lines, cause->text);
    }
    return causes;
}

static bool describe_step(PtParcel *parcel, PtStore *store, bool opening, bool alert, GError **error)
{
    const PtSqlValue *key = PT_VALUES(STEP_KEY(parcel));
    g_autoptr(PtRun) run = NULL;
    if (!pt_run_load(store, parcel->project, parcel->run_id, &run, error) ||
        !pt_store_select_int(store, "SELECT sum(lines) FROM run_steps WHERE project = ?1 AND run_id = ?2 AND step < ?3",
                             key, &parcel->earlier_lines, error))
        return false;
    g_autoptr(PtQuery) step = pt_store_query(store,
                                             "SELECT name, command, started_at, alert_line, alert_at, bytes "
                                             "FROM run_steps WHERE project = ?1 AND run_id = ?2 AND step = ?3",
                                             key);
    if (!run || !pt_query_next(step))
        return pt_query_check(step, error) && pt_fail(error, PT_ERROR_NOT_FOUND, "the run is no longer stored");
    if (parcel->from.offset > pt_query_int(step, 5))
        return pt_fail(error, PT_ERROR_INPUT, "the server claims more of the log than there is");
    parcel->started_at = pt_query_int(step, 2);
    parcel->alert_line = pt_query_int(step, 3);
    parcel->alert_at = alert ? pt_query_int(step, 4) : 0;
    if (opening)
        add_opening(parcel, run, step);
    return !parcel->alert_at || add_alert_lines(parcel, store, run, error);
}

bool pt_parcel_fill(PtParcel *parcel, PtStore *store, bool opening, bool alert, GError **error)
{
    g_autoptr(PtTransaction) snapshot = pt_store_begin_read(store, error);
    g_autoptr(GString) text = g_string_new(NULL);
    if (!snapshot || !describe_step(parcel, store, opening, alert, error) || !read_text(parcel, store, text, error))
        return false;
    pt_parcel_set_text(parcel, text->str, text->len);
    return true;
}
