#include "logs/streamed/intake.h"

#include "logs/runs/run_rows.h"

#include <string.h>

#define STEP_KEY(parcel) PT_TEXT((parcel)->project), PT_TEXT((parcel)->run_id), PT_INT((parcel)->step)

static bool open_step(PtStore *store, PtArrival *arrival, GError **error)
{
    const PtParcel *parcel = &arrival->parcel;
    g_autoptr(PtRun) run = NULL;
    bool provisional = false;
    if (!pt_run_load(store, parcel->project, parcel->run_id, &run, error) ||
        (run && !pt_run_is_provisional(store, run->project, run->id, &provisional, error)))
        return false;
    int next_step = (run && !provisional ? run->steps : 0) + 1;
    if (parcel->step > next_step)
        arrival->receipt.kind = PT_RECEIPT_EARLY;
    if (run && !(g_str_equal(run->job, parcel->opening->job) &&
                 g_str_equal(run->lineage, pt_context_lineage(parcel->opening))))
        arrival->receipt.kind = PT_RECEIPT_CLOSED;
    if (arrival->branches_only && !*pt_context_lineage(parcel->opening))
        arrival->receipt.kind = PT_RECEIPT_CLOSED;
    if (parcel->step != next_step || arrival->receipt.kind != PT_RECEIPT_UNKNOWN)
        return true;
    PtRecorderOptions options = {
        .run_id = parcel->run_id, .started_at = parcel->started_at, .command = parcel->command};
    g_autoptr(PtRecorder) recorder = pt_recorder_new(store, parcel->opening, &options, error);
    return (arrival->opened = recorder);
}

static int64_t packed_size(const PtParcel *parcel)
{
    return parcel->text ? (int64_t)g_bytes_get_size(parcel->text) : 0;
}

/* Moves each step's end if it is where its parcel starts. The row's lock settles a race between two servers. */
static bool advance_steps(PtStore *store, PtArrival *const *arrivals, size_t count, GError **error)
{
    g_autoptr(PtBatch) batch = pt_batch_new();
    for (size_t i = 0; i < count; i++) {
        const PtParcel *parcel = &arrivals[i]->parcel;
        if (arrivals[i]->receipt.kind == PT_RECEIPT_UNKNOWN)
            pt_batch_add(
                batch,
                "UPDATE run_steps SET bytes = ?7, lines = ?8, stored_bytes = stored_bytes + ?9, "
                "curve = coalesce(?10, curve), heard_at = ?11 WHERE project = ?1 AND run_id = ?2 AND step = ?3 "
                "AND started_at = ?4 AND bytes = ?5 AND lines = ?6 AND ended_at = 0 AND (?12 IS NULL OR "
                "(SELECT lineage FROM runs WHERE project = ?1 AND id = ?2) <> ?12)",
                PT_VALUES(STEP_KEY(parcel), PT_INT(parcel->started_at), PT_INT(parcel->from.offset),
                          PT_INT(parcel->from.lines), PT_INT(parcel->to.offset), PT_INT(parcel->to.lines),
                          PT_INT(packed_size(parcel)), PT_BYTES(parcel->curve), PT_INT(g_get_real_time()),
                          PT_TEXT(arrivals[i]->branches_only ? "" : NULL)));
    }
    if (!pt_batch_run(batch, store, error))
        return false;
    for (size_t i = 0, statement = 0; i < count; i++)
        if (arrivals[i]->receipt.kind == PT_RECEIPT_UNKNOWN && pt_batch_changes(batch, statement++))
            arrivals[i]->receipt = (PtParcelReceipt){PT_RECEIPT_STORED, arrivals[i]->parcel.to};
    return true;
}

static bool add_text(PtStore *store, PtArrival *const *arrivals, size_t count, GError **error)
{
    g_autoptr(PtBatch) batch = pt_batch_new();
    for (size_t i = 0; i < count; i++) {
        const PtParcel *parcel = &arrivals[i]->parcel;
        if (arrivals[i]->receipt.kind != PT_RECEIPT_STORED || !parcel->text)
            continue;
        pt_batch_add(batch,
                     "INSERT INTO log_chunks (project, run_id, step, seq, first_line, byte_offset, data) "
                     "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
                     PT_VALUES(STEP_KEY(parcel), PT_INT(parcel->to.offset), PT_INT(parcel->first_line),
                               PT_INT(parcel->from.offset), PT_BYTES(parcel->text)));
        pt_batch_add(batch,
                     "UPDATE runs SET lines = lines + ?3, bytes = bytes + ?4, stored_bytes = stored_bytes + ?5 "
                     "WHERE project = ?1 AND id = ?2",
                     PT_VALUES(PT_TEXT(parcel->project), PT_TEXT(parcel->run_id),
                               PT_INT(parcel->to.lines - parcel->from.lines),
                               PT_INT(parcel->to.offset - parcel->from.offset), PT_INT(packed_size(parcel))));
    }
    return pt_batch_run(batch, store, error);
}

static bool explain_refusal(PtStore *store, PtArrival *arrival, GError **error)
{
    const PtParcel *parcel = &arrival->parcel;
    g_autoptr(PtQuery) query = pt_store_query(
        store,
        "SELECT bytes, lines, started_at, ended_at FROM run_steps WHERE project = ?1 AND run_id = ?2 AND step = ?3",
        PT_VALUES(STEP_KEY(parcel)));
    if (pt_query_next(query)) {
        bool open = pt_query_int(query, 2) == parcel->started_at && !pt_query_int(query, 3);
        arrival->receipt = (PtParcelReceipt){open ? PT_RECEIPT_RESUME : PT_RECEIPT_CLOSED,
                                             {pt_query_int(query, 0), pt_query_int(query, 1)}};
    }
    return pt_query_check(query, error);
}

static bool note_alert(PtStore *store, PtArrival *arrival, GError **error)
{
    const PtParcel *parcel = &arrival->parcel;
    g_autoptr(PtRun) run = NULL;
    if (!pt_run_load(store, parcel->project, parcel->run_id, &run, error))
        return false;
    if (!run || run->alert_at)
        return true;
    size_t curve_size = parcel->curve ? g_bytes_get_size(parcel->curve) : 0;
    PtVerdictPoint curve[PT_PARCEL_CURVE_POINTS] = {{parcel->alert_line, parcel->seconds, parcel->probability}};
    if (curve_size)
        memcpy(curve, g_bytes_get_data(parcel->curve, NULL), curve_size);
    PtStepResult so_far = {
        .alert_line = parcel->alert_line,
        .alert_at = parcel->alert_at,
        .curve = curve,
        .curve_length = MAX(curve_size / sizeof *curve, 1),
        .causes = parcel->alert_lines ? (const PtRunCause *)parcel->alert_lines->data : NULL,
        .cause_count = parcel->alert_lines ? parcel->alert_lines->len : 0,
    };
    arrival->alerted = g_steal_pointer(&run);
    return pt_run_note_alert(store, arrival->alerted, parcel->step, &so_far, error);
}

static bool store_all(PtStore *store, PtArrival *const *arrivals, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++) {
        PtArrival *arrival = arrivals[i];
        arrival->receipt = (PtParcelReceipt){.kind = PT_RECEIPT_UNKNOWN};
        arrival->opened = false;
        g_clear_pointer(&arrival->alerted, pt_run_free);
        if (arrival->parcel.opening && !open_step(store, arrival, error))
            return false;
    }
    if (!advance_steps(store, arrivals, count, error) || !add_text(store, arrivals, count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        PtArrival *arrival = arrivals[i];
        if (arrival->receipt.kind == PT_RECEIPT_UNKNOWN && !explain_refusal(store, arrival, error))
            return false;
        if (arrival->receipt.kind == PT_RECEIPT_STORED && arrival->parcel.alert_at &&
            !note_alert(store, arrival, error))
            return false;
    }
    return true;
}

bool pt_intake_store(PtStore *store, PtArrival *const *arrivals, size_t count, GError **error)
{
    bool locks = pt_parcel_needs_lock(&arrivals[0]->parcel);
    pt_store_confine(store, locks ? arrivals[0]->parcel.project : NULL);
    g_autoptr(PtTransaction) transaction = locks ? pt_store_begin(store, error) : pt_store_begin_append(store, error);
    return transaction && store_all(store, arrivals, count, error) && pt_transaction_commit(transaction, error);
}
