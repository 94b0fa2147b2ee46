/* Sends statements, preparing each on first use, and matches the answers to them. */
#include "store/postgres/postgres.h"

#include <string.h>

typedef struct {
    char *prepares; /* the key in `prepared`, if this is the answer to a preparation */
    int64_t *changes;
    PtPgQuery *reader;
    bool commits, begun;
} Answer;

static void await(PtPg *pg, Answer answer)
{
    g_queue_push_tail(&pg->awaited, g_memdup2(&answer, sizeof answer));
}

static void free_answer(void *answer)
{
    g_free(((Answer *)answer)->prepares);
    g_free(answer);
}

static void note_failure(PtPg *pg, const PGresult *result)
{
    if (!pg->failure)
        pt_pg_link_set_error(&pg->link, result, &pg->failure);
}

static void lose_connection(PtPg *pg)
{
    note_failure(pg, NULL);
    pt_pg_link_drop(&pg->link);
    g_queue_clear_full(&pg->awaited, free_answer);
}

static const char *prepare(PtPg *pg, const char *sql, const char *signature, const Oid *types)
{
    g_autofree char *key = g_strconcat(signature, " ", sql, NULL);
    char *name = g_hash_table_lookup(pg->prepared, key);
    if (name)
        return name;
    name = g_strdup_printf("s%u", pg->statements++);
    g_hash_table_insert(pg->prepared, g_strdup(key), name);
    await(pg, (Answer){.prepares = g_steal_pointer(&key)});
    g_autofree char *translated = pt_pg_translate(sql, signature);
    return pg->link.pq->PQsendPrepare(pg->link.connection, name, translated, (int)strlen(signature), types) ? name
                                                                                                            : NULL;
}

void pt_pg_send(PtPg *pg, const char *sql, const PtSqlValue *values, int64_t *changes, PtPgQuery *reader)
{
    pg->sent++;
    if (reader)
        pg->reader = reader;
    g_autofree char *signature = pt_pg_signature(values);
    size_t count = strlen(signature);
    g_autofree Oid *types = g_new(Oid, count);
    g_autofree const char **data = g_new(const char *, count);
    g_autofree char **owned = g_new(char *, count);
    g_autofree int *sizes = g_new(int, count);
    g_autofree int *binary = g_new(int, count);
    for (size_t i = 0; i < count; i++) {
        types[i] = pt_pg_encode(&values[i], &data[i], &sizes[i], &owned[i]);
        binary[i] = 1;
    }
    const char *name = pg->link.connection ? prepare(pg, sql, signature, types) : NULL;
    if (name && pg->link.pq->PQsendQueryPrepared(pg->link.connection, name, (int)count, data, sizes, binary, 1))
        await(pg, (Answer){.changes = changes, .reader = reader, .commits = g_str_equal(sql, "COMMIT")});
    else
        lose_connection(pg);
    for (size_t i = 0; i < count; i++)
        g_free(owned[i]);
}

static void take_rows(const PtPq *pq, PtPgQuery *reader, const PGresult *result)
{
    for (int i = (int)reader->names->len; i < pq->PQnfields(result); i++)
        g_ptr_array_add(reader->names, g_strdup(pq->PQfname(result, i)));
    if (pq->PQresultStatus(result) == PGRES_SINGLE_TUPLE)
        g_queue_push_tail(&reader->rows, pt_pg_row_new(pq, result));
}

static void take_result(PtPg *pg, const Answer *answer, PGresult *result)
{
    const PtPq *pq = pg->link.pq;
    ExecStatusType status = pq->PQresultStatus(result);
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK && status != PGRES_SINGLE_TUPLE) {
        note_failure(pg, result);
        if (answer->prepares)
            g_hash_table_remove(pg->prepared, answer->prepares);
    } else if (answer->reader) {
        take_rows(pq, answer->reader, result);
    } else if (answer->changes) {
        *answer->changes = g_ascii_strtoll(pq->PQcmdTuples(result), NULL, 10);
    } else if (answer->commits && !pg->failure && !g_str_equal(pq->PQcmdStatus(result), "COMMIT")) {
        pt_error_set(&pg->failure, PT_ERROR_SYSTEM, "%s: a statement failed, so its transaction was undone",
                     pg->link.name);
    }
}

/* Returns false at the exchange's end. */
static bool take_next(PtPg *pg)
{
    const PtPq *pq = pg->link.pq;
    Answer *answer = g_queue_peek_head(&pg->awaited);
    if (!pg->link.connection)
        return false;
    if (answer && answer->reader && !answer->begun)
        pq->PQsetSingleRowMode(pg->link.connection);
    PGresult *result = pq->PQgetResult(pg->link.connection);
    bool synced = pq->PQresultStatus(result) == PGRES_PIPELINE_SYNC;
    if (answer && result) {
        answer->begun = true;
        take_result(pg, answer, result);
    } else if (answer) {
        free_answer(g_queue_pop_head(&pg->awaited));
    } else if (!synced) { /* as when a lone statement's commit fails */
        note_failure(pg, result);
    }
    pq->PQclear(result);
    if (pq->PQstatus(pg->link.connection) != CONNECTION_OK || (!answer && !synced))
        lose_connection(pg);
    return answer != NULL;
}

void pt_pg_end_exchange(PtPg *pg)
{
    if (!pg->link.connection || !pg->link.pq->PQpipelineSync(pg->link.connection))
        lose_connection(pg);
    pg->awaiting = true;
}

static void take_all(PtPg *pg)
{
    pt_pg_end_exchange(pg);
    while (take_next(pg))
        continue;
    pg->awaiting = false;
}

void pt_pg_receive(PtPg *pg)
{
    if (take_next(pg))
        return;
    if (pg->failure && pg->guarded) {
        pt_pg_send(pg, "ROLLBACK TO statement", NULL, NULL, NULL);
        pt_pg_send(pg, "RELEASE statement", NULL, NULL, NULL);
        take_all(pg);
    }
    pg->reader->base.error = g_steal_pointer(&pg->failure);
    pg->reader = NULL;
    pg->awaiting = pg->guarded = false;
}

bool pt_pg_exchange(PtPg *pg, GError **error)
{
    take_all(pg);
    if (!pg->failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&pg->failure));
    return false;
}
