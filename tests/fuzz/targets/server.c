/* What reaches the server: requests, sync bundles and live parcels; its answers; and damaged cells of its store. */
#include "../desk.h"

#include "app/team/address.h"
#include "app/team/bundle.h"
#include "app/team/outbox.h"
#include "app/team/pull.h"
#include "app/team/units.h"
#include "base/error.h"
#include "logs/streamed/intake.h"
#include "logs/streamed/source.h"

/* A request line, then a body. */
static void fuzz_api(GBytes *input)
{
    g_autoptr(PtTransaction) undo = NULL;
    pt_desk_open(&undo);
    PtSlice rest = pt_fuzz_slice(input);
    g_autofree char *request_line = pt_fuzz_take(&rest, "\n");
    g_autoptr(GBytes) body = pt_fuzz_take_message(&rest);
    g_assert_cmpuint(pt_desk_ask(request_line, body), <, 500);
}

static void forget_runs(PtStore *store)
{
    g_assert_true(pt_store_execute(store, "DELETE FROM runs WHERE id = '" PT_SAMPLE_RUN "'", NULL, NULL));
}

static void fuzz_push(GBytes *input)
{
    g_autoptr(PtTransaction) undo = NULL;
    forget_runs(pt_desk_open(&undo));
    g_autoptr(GBytes) body = pt_fuzz_pack(input);
    if (pt_desk_ask("POST /api/v1/sync/push", body) == 200)
        pt_desk_read_all();
}

static void sow_push(GPtrArray *seeds)
{
    static const struct {
        PtUnitKind kind;
        const char *keys; /* a query */
    } units[] = {
        {PT_UNIT_RECORD, "SELECT '" PT_SAMPLE_RUN "', ''"},
        {PT_UNIT_PART, "SELECT build_id, digest FROM test_parts"},
        {PT_UNIT_DEFECT, "SELECT '1', ''"},
        {PT_UNIT_OUTCOME, "SELECT id, '2fail' FROM runs"},
        {PT_UNIT_MUTE, "SELECT 'unit', 'cc'"},
    };
    g_autoptr(PtTransaction) undo = NULL;
    PtStore *store = pt_desk_open(&undo);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        g_autoptr(PtQuery) keys = pt_store_query(store, units[i].keys, NULL);
        g_assert_true(pt_query_next(keys));
        g_autoptr(PtUnit) unit = pt_unit_new(units[i].kind, pt_query_text(keys, 0), pt_query_text(keys, 1));
        GByteArray *bundle = pt_bundle_new();
        pt_put_u8(bundle, true);
        pt_unit_put_name(bundle, unit);
        g_assert_true(pt_unit_put_rows(bundle, store, PT_SAMPLE_PROJECT, unit, NULL));
        g_ptr_array_add(seeds, g_byte_array_free_to_bytes(bundle));
    }
}

static void fuzz_pull(GBytes *input)
{
    g_autoptr(PtTransaction) undo = NULL;
    pt_desk_open(&undo);
    g_autoptr(GBytes) body = pt_fuzz_pack(input);
    g_assert_cmpuint(pt_desk_ask("POST /api/v1/sync/pull", body), <, 500);
}

static void sow_pull(GPtrArray *seeds)
{
    for (unsigned need = 1; need <= PT_NEED_SIMILAR; need *= 2) {
        GByteArray *question = pt_bundle_new();
        pt_put_varint(question, need | PT_NEED_RUNS);
        size_t end = question->len;
        g_byte_array_set_size(question, question->len + 30); /* numbers of 0, and texts that are not given */
        memset(question->data + end, 0, question->len - end);
        g_ptr_array_add(seeds, g_byte_array_free_to_bytes(question));
    }
}

static GBytes *next_answer;
static GPtrArray *answer_seeds; /* while it is set, a store stands in for the client, and answers */

/* The linker puts this in place of the network. */
PtHttpReply *__wrap_pt_client_send(PtClient *client, const PtHttpRequest *request, GError **error);

PtHttpReply *__wrap_pt_client_send(PtClient *client, const PtHttpRequest *request, GError **error)
{
    g_autoptr(GBytes) answer = answer_seeds
                                   ? pt_pull_answer((PtStore *)client, PT_SAMPLE_PROJECT, request->bytes, error)
                                   : g_steal_pointer(&next_answer);
    if (!answer) {
        pt_error_set(error, PT_ERROR_UNAVAILABLE, "no answer is left");
        return NULL;
    }
    if (answer_seeds)
        g_ptr_array_add(answer_seeds, pt_fuzz_unpack(g_bytes_ref(answer)));
    request->sink(g_bytes_get_data(answer, NULL), g_bytes_get_size(answer), request->data);
    PtHttpReply *reply = g_new(PtHttpReply, 1);
    *reply = (PtHttpReply){200, g_hash_table_new(g_str_hash, g_str_equal), g_string_new(NULL), g_strdup("pull")};
    return reply;
}

static void fuzz_answer(GBytes *input)
{
    g_autoptr(PtTransaction) undo = NULL;
    PtStore *mirror = pt_desk_open(&undo);
    next_answer = pt_fuzz_pack(input);
    g_autoptr(GError) error = NULL;
    bool pulled = pt_pull(NULL, mirror, PT_SAMPLE_PROJECT, &(PtNeeds){.what = PT_NEED_RUNS}, &error);
    pt_fuzz_check_refusal(pulled, error);
    g_clear_pointer(&next_answer, g_bytes_unref);
    pt_desk_read_all();
}

static void make_mirror(PtStore *store)
{
    g_assert_true(pt_outbox_install(store, NULL) && pt_address_install(store, "https://team.invalid", NULL));
}

static void sow_answers(GPtrArray *seeds)
{
    static const PtNeed needs[] = {PT_NEED_RUNS | PT_NEED_LOGS, PT_NEED_RUNS | PT_NEED_SUMMARIES,
                                   PT_NEED_TESTS | PT_NEED_FLAKY, PT_NEED_DEFECTS};
    PtTransaction *kept = NULL;
    PtStore *store = pt_desk_open(&kept);
    make_mirror(store);
    g_assert_true(pt_transaction_commit(kept, NULL));
    pt_transaction_free(kept);
    answer_seeds = seeds;
    for (size_t i = 0; i < G_N_ELEMENTS(needs); i++) {
        g_autoptr(PtStore) mirror = pt_store_open("", PT_STORE_UPDATE, NULL);
        PtNeeds asked = {needs[i], .lineage = ""};
        g_autoptr(GError) error = NULL;
        make_mirror(mirror);
        pt_pull((PtClient *)store, mirror, PT_SAMPLE_PROJECT, &asked, &error);
        g_assert_no_error(error);
    }
    answer_seeds = NULL;
}

static void fuzz_parcel(GBytes *input)
{
    g_autoptr(PtTransaction) undo = NULL;
    PtStore *store = pt_desk_open(&undo);
    PtArrival arrival = {0};
    g_autoptr(GError) error = NULL;
    pt_receipt_decode(pt_fuzz_slice(input).at, g_bytes_get_size(input), &arrival.receipt);
    bool decoded = pt_parcel_decode(input, PT_SAMPLE_PROJECT, &arrival.parcel, &error);
    pt_fuzz_check_refusal(decoded, error);
    if (decoded) {
        forget_runs(store);
        /* One runner's parcel shares a transaction with others', so it must not be able to fail it. */
        pt_intake_store(store, (PtArrival *[]){&arrival}, 1, &error);
        g_assert_no_error(error);
        pt_desk_read_all();
    }
    pt_run_free(arrival.alerted);
    pt_parcel_clear(&arrival.parcel);
}

static void sow_parcel(GPtrArray *seeds)
{
    g_autoptr(PtTransaction) undo = NULL;
    g_auto(PtParcel) parcel = {PT_SAMPLE_PROJECT, PT_SAMPLE_RUN, .step = 1};
    g_autoptr(GError) error = NULL;
    pt_parcel_fill(&parcel, pt_desk_open(&undo), true, true, &error);
    g_assert_no_error(error);
    g_clear_pointer(&parcel.opening->run, g_free); /* else the id would have to be made from it */
    g_ptr_array_add(seeds, pt_parcel_encode(&parcel));
    g_ptr_array_add(seeds, pt_receipt_encode(&(PtParcelReceipt){PT_RECEIPT_RESUME, {10, 2}}));
}

#define BLOB_COLUMNS                                                                                                   \
    "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table' AND "              \
    "lower(c.type) IN ('blob', 'bytea')"

/* "TABLE.COLUMN" on a line, then what all its cells become. */
static void fuzz_stored_cell(GBytes *input)
{
    g_autoptr(PtTransaction) undo = NULL;
    PtStore *store = pt_desk_open(&undo);
    PtSlice rest = pt_fuzz_slice(input);
    g_autofree char *table = pt_fuzz_take(&rest, "."), *column = pt_fuzz_take(&rest, "\n");
    g_autoptr(GBytes) value = pt_fuzz_take_message(&rest);
    g_autoptr(PtQuery) known = pt_store_query(store, BLOB_COLUMNS " AND t.name = ?1 AND c.name = ?2",
                                              PT_VALUES(PT_TEXT(table), PT_TEXT(column)));
    bool is_known = pt_query_next(known);
    g_clear_pointer(&known, pt_query_free);
    g_autofree char *update = g_strdup_printf("UPDATE %s SET %s = ?1", table, column);
    if (is_known && pt_store_execute(store, update, PT_VALUES(PT_BYTES(value)), NULL))
        pt_desk_read_all();
}

static void sow_stored_cells(GPtrArray *seeds)
{
    g_autoptr(PtTransaction) undo = NULL;
    PtStore *store = pt_desk_open(&undo);
    g_autoptr(PtQuery) columns = pt_store_query(store, BLOB_COLUMNS, NULL);
    while (pt_query_next(columns)) {
        const char *table = pt_query_text(columns, 0), *column = pt_query_text(columns, 1);
        g_autofree char *select = g_strdup_printf("SELECT %s FROM %s ORDER BY length(%s) DESC", column, table, column);
        g_autoptr(PtQuery) cells = pt_store_query(store, select, NULL);
        size_t size = 0;
        const char *cell = pt_query_next(cells) ? pt_query_blob(cells, 0, &size) : NULL;
        if (!size)
            continue;
        GString *seed = g_string_new(NULL);
        g_string_printf(seed, "%s.%s\n", table, column);
        g_ptr_array_add(seeds, g_string_free_to_bytes(g_string_append_len(seed, cell, (gssize)size)));
    }
}

#define LARGEST_VARINTS "\xfe\xff\xff\xff\xff\xff\xff\xff\xff\x01|\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"

PT_FUZZ(
    api, fuzz_api, NULL,
    "GET /api/v1/|DELETE |projects|jobs|failures|tests|changes|hotspots|/log|&limit=|&days=|&job=|&test=|%00|%ff|/../|"
    "9223372036854775807|-1|1e308|null|[]|\\u0000",
    300)
PT_FUZZ(push, fuzz_push, sow_push, PT_FUZZ_FLOATS "|" LARGEST_VARINTS, 40)
PT_FUZZ(pull, fuzz_pull, sow_pull, "unit|main|crash|" PT_SAMPLE_RUN "|" LARGEST_VARINTS, 500)
PT_FUZZ(answer, fuzz_answer, sow_answers, PT_FUZZ_FLOATS "|" LARGEST_VARINTS, 40)
PT_FUZZ(parcel, fuzz_parcel, sow_parcel, PT_FUZZ_FLOATS "|" LARGEST_VARINTS, 500)
PT_FUZZ(stored_cell, fuzz_stored_cell, sow_stored_cells, PT_FUZZ_FLOATS, 40)
