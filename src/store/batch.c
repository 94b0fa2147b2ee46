#include "store/batch.h"

#include "store/copy.h"

#include <string.h>

static void clear_statement(void *data)
{
    PtBatched *statement = data;
    for (PtSqlValue *value = statement->values; value->type != PT_SQL_END; value++) {
        if (value->type == PT_SQL_TEXT)
            g_free((char *)value->text);
        else if (value->type == PT_SQL_BYTES && value->bytes)
            g_bytes_unref(value->bytes);
    }
    g_free(statement->values);
}

PtBatch *pt_batch_new(void)
{
    PtBatch *batch = g_new0(PtBatch, 1);
    batch->statements = g_array_new(FALSE, FALSE, sizeof(PtBatched));
    g_array_set_clear_func(batch->statements, clear_statement);
    return batch;
}

void pt_batch_free(PtBatch *batch)
{
    if (batch)
        g_array_unref(batch->statements);
    g_free(batch);
}

size_t pt_batch_add(PtBatch *batch, const char *sql, const PtSqlValue *values)
{
    size_t count = 0;
    while (values && values[count].type != PT_SQL_END)
        count++;
    PtBatched statement = {.sql = sql, .values = g_new0(PtSqlValue, count + 1)};
    for (size_t i = 0; i < count; i++) {
        statement.values[i] = values[i];
        batch->bytes += sizeof *values;
        if (values[i].type == PT_SQL_TEXT && values[i].text)
            batch->bytes += strlen(statement.values[i].text = g_strdup(values[i].text));
        else if (values[i].type == PT_SQL_BYTES && values[i].bytes)
            batch->bytes += g_bytes_get_size(g_bytes_ref(values[i].bytes));
    }
    g_array_append_val(batch->statements, statement);
    return batch->statements->len - 1;
}

int64_t pt_batch_changes(const PtBatch *batch, size_t statement)
{
    return g_array_index(batch->statements, PtBatched, statement).changes;
}

bool pt_batch_flush(PtBatch *batch, PtStore *store, GError **error)
{
    bool ran = !batch->statements->len || pt_batch_run(batch, store, error);
    g_array_set_size(batch->statements, 0);
    batch->bytes = 0;
    return ran;
}
