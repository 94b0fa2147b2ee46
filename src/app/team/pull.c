#include "app/team/pull.h"

#include "app/team/address.h"
#include "app/team/bundle.h"
#include "app/team/outbox.h"
#include "app/team/selection.h"
#include "base/bytes.h"

enum {
    PAGE_BYTES = 16 << 20,
    MOST_ROUNDS = 10000,
};

typedef struct {
    PtStore *mirror;
    const char *project;
    PtNeeds needs;
    GTree *held; /* with the stamps that the server is told */
} Pull;

#define TEXTS_OF(needs)                                                                                                \
    {                                                                                                                  \
        &(needs)->runs.job, &(needs)->runs.branch, &(needs)->runs.commit, &(needs)->runs.run, &(needs)->runs.outcome,  \
            &(needs)->lineage, &(needs)->base, &(needs)->scope, &(needs)->report.id, &(needs)->report.title,           \
            &(needs)->report.text, &(needs)->runs.source_branch                                                        \
    }

static void put_needs(GByteArray *out, PtNeeds needs)
{
    pt_put_varint(out, needs.what);
    pt_put_varint(out, (uint64_t)MAX(needs.runs.attempt, 0));
    pt_put_varint(out, (uint64_t)MAX(needs.runs.limit, 0));
    pt_put_u64(out, needs.signature);
    pt_put_f64(out, needs.report.created);
    const char **texts[] = TEXTS_OF(&needs);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        pt_put_text(out, *texts[i]);
}

/* Its texts are lent from `in`. */
static PtNeeds get_needs(PtReader *in)
{
    PtNeeds needs = {.what = (PtNeed)pt_get_index(in, G_MAXINT)};
    needs.runs.attempt = (int)pt_get_index(in, (uint64_t)G_MAXINT + 1);
    needs.runs.limit = (int64_t)pt_get_index(in, G_MAXINT64);
    needs.signature = pt_get_u64(in);
    needs.report.created = pt_get_f64(in);
    const char **texts[] = TEXTS_OF(&needs);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = pt_get_text(in);
    return needs;
}

/* Sets `gained` if the mirror would read a unit that the server has not been asked about. */
static bool hold_selection(Pull *pull, bool *gained, GError **error)
{
    g_autoptr(PtTransaction) snapshot = pt_store_begin_read(pull->mirror, error);
    PtNeeds needs = pull->needs; /* with no search, which part of an index cannot answer */
    needs.report.id = needs.report.title = needs.report.text = NULL;
    g_autoptr(GTree) selected = snapshot ? pt_units_select(pull->mirror, pull->project, &needs, error) : NULL;
    if (!selected)
        return false;
    PT_EACH_UNIT (node, selected) {
        PtUnit *unit = g_tree_node_key(node);
        bool guarded = false;
        if (g_tree_lookup(pull->held, unit))
            continue;
        if (!pt_outbox_guards(pull->mirror, pull->project, unit, &guarded, error) ||
            (!guarded && !pt_unit_find_stamp(pull->mirror, pull->project, unit, &unit->stamp, error)))
            return false;
        if (!guarded && !unit->stamp)
            continue;
        PtUnit *copy = pt_unit_new(unit->kind, unit->keys[0], unit->keys[1]);
        /* Mined history is brought up to date from git, so the mirror's own is as good as the server's. */
        copy->stamp = guarded || unit->kind == PT_UNIT_COMMITS ? PT_STAMP_UNSENT : unit->stamp;
        *gained |= copy->stamp != PT_STAMP_UNSENT;
        pt_units_add(pull->held, copy);
    }
    return true;
}

static void take_bytes(const char *bytes, size_t size, void *frame)
{
    if (((GByteArray *)frame)->len <= PT_MOST_BUNDLE_BYTES)
        g_byte_array_append(frame, (const guint8 *)bytes, (guint)size);
}

static void forget_bytes(void *frame)
{
    g_byte_array_set_size(frame, 0);
}

static GBytes *ask(PtClient *client, const Pull *pull, GError **error)
{
    g_autoptr(GByteArray) question = pt_bundle_new(), frame = g_byte_array_new();
    put_needs(question, pull->needs);
    PT_EACH_UNIT (node, pull->held)
        pt_unit_put_name(question, g_tree_node_key(node));
    g_autoptr(GBytes) body = pt_bundle_pack(question);
    PtHttpRequest request = {"POST",       "sync/pull", .bytes = body, .sink = take_bytes, .restart = forget_bytes,
                             .data = frame};
    g_autoptr(PtHttpReply) reply = pt_client_send(client, &request, error);
    if (reply && !pt_address_note(pull->mirror, g_hash_table_lookup(reply->headers, PT_PUBLIC_URL_HEADER), error))
        return NULL;
    GBytes *answer = reply ? pt_bundle_unpack(frame->data, frame->len, PT_MOST_BUNDLE_BYTES, error) : NULL;
    if (reply && !answer)
        g_prefix_error(error, "%s: ", reply->request);
    return answer;
}

/* Sets `more` if the server has another page. */
static bool take_answer(Pull *pull, GBytes *answer, bool *more, GError **error)
{
    PtReader in = pt_reader_of_bytes(answer);
    *more = pt_get_u8(&in);
    if (!pt_reader_left(&in))
        return !*more || pt_bundle_damaged(error);
    g_autoptr(PtTransaction) transaction = pt_outbox_begin_unnoted(pull->mirror, error);
    g_autoptr(PtRowLoader) loader = pt_row_loader_new(pull->mirror);
    while (transaction && pt_reader_left(&in)) {
        PtUnit *unit = pt_unit_get_name(&in);
        PtReader rows = pt_get_block(&in);
        if (unit)
            pt_units_add(pull->held, unit);
        if (!unit || in.failed || unit->kind > PT_UNIT_LAST_PULLED)
            return pt_bundle_damaged(error);
        bool guarded = false;
        if (!pt_outbox_guards(pull->mirror, pull->project, unit, &guarded, error) ||
            (!guarded && !pt_unit_load_rows(loader, pull->mirror, pull->project, unit, rows, error)))
            return false;
    }
    return transaction && pt_outbox_commit_unnoted(pull->mirror, transaction, error);
}

bool pt_pull(PtClient *client, PtStore *mirror, const char *project, const PtNeeds *needs, GError **error)
{
    g_autoptr(GTree) held = pt_units_new();
    Pull pull = {mirror, project, *needs, held};
    bool again = true;
    if (!hold_selection(&pull, &again, error))
        return false;
    for (int round = 0; again && round < MOST_ROUNDS; round++) {
        g_autoptr(GBytes) answer = ask(client, &pull, error);
        if (!answer || !take_answer(&pull, answer, &again, error) ||
            (!again && g_bytes_get_size(answer) > 1 && !hold_selection(&pull, &again, error)))
            return false;
    }
    return !again || pt_fail(error, PT_ERROR_LIMIT, "the server's answer has no end");
}

/* Joins what the mirror holds to `units`, which then bear the mirror's stamps. Returns the logs that only it named. */
static GHashTable *read_held(PtReader *in, GTree *units, GError **error)
{
    g_autoptr(GHashTable) unwanted = g_hash_table_new(NULL, NULL);
    while (pt_reader_left(in)) {
        g_autoptr(PtUnit) unit = pt_unit_get_name(in);
        if (!unit || unit->kind > PT_UNIT_LAST_PULLED) {
            pt_bundle_damaged(error);
            return NULL;
        }
        PtUnit *selected = g_tree_lookup(units, unit);
        if (selected) {
            selected->stamp = unit->stamp;
            continue;
        }
        if (unit->kind == PT_UNIT_LOG)
            g_hash_table_add(unwanted, unit);
        pt_units_add(units, g_steal_pointer(&unit));
    }
    return g_steal_pointer(&unwanted);
}

static bool put_if_changed(GByteArray *out, PtStore *store, const char *project, PtUnit *unit, bool wanted,
                           GError **error)
{
    uint64_t held = unit->stamp;
    if (held != PT_STAMP_UNSENT && !pt_unit_find_stamp(store, project, unit, &unit->stamp, error))
        return false;
    if (unit->stamp == held)
        return true;
    if (!wanted)
        unit->stamp = 0;
    if (!wanted && !held)
        return true;
    pt_unit_put_name(out, unit);
    if (unit->stamp)
        return pt_unit_put_rows(out, store, project, unit, error);
    pt_put_string(out, "");
    return true;
}

GBytes *pt_pull_answer(PtStore *store, const char *project, GBytes *request, GError **error)
{
    g_autoptr(GBytes) question =
        pt_bundle_unpack(g_bytes_get_data(request, NULL), g_bytes_get_size(request), PT_MOST_PULL_REQUEST_BYTES, error);
    if (!question)
        return NULL;
    PtReader in = pt_reader_of_bytes(question);
    PtNeeds needs = get_needs(&in);
    if (in.failed) {
        pt_bundle_damaged(error);
        return NULL;
    }
    g_autoptr(PtTransaction) snapshot = pt_store_begin_read(store, error);
    g_autoptr(GTree) units = snapshot ? pt_units_select(store, project, &needs, error) : NULL;
    g_autoptr(GHashTable) unwanted = units ? read_held(&in, units, error) : NULL;
    if (!unwanted)
        return NULL;

    g_autoptr(GByteArray) answer = pt_bundle_new();
    guint more_at = answer->len;
    pt_put_u8(answer, false);
    PT_EACH_UNIT (node, units) {
        PtUnit *unit = g_tree_node_key(node);
        if ((answer->data[more_at] = answer->len > PAGE_BYTES))
            break;
        if (!put_if_changed(answer, store, project, unit, !g_hash_table_contains(unwanted, unit), error))
            return NULL;
    }
    g_clear_pointer(&snapshot, pt_transaction_free);
    return pt_bundle_pack(answer);
}
