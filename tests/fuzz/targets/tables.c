/* Tables in every format, and the readers that give their columns a meaning. */
#include "../fuzz.h"

#include "base/table/table.h"
#include "changes/fixes/table.h"
#include "changes/risk/table.h"
#include "defects/defect.h"
#include "defects/exports.h"
#include "learn/tabular/audit.h"
#include "logs/runs/manifest.h"
#include "suites/reports/history_table.h"

#include <zstd.h>

/* Every cell, or NULL if the table is refused. */
static GString *read_cells(GBytes *input)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) cells = g_string_new(NULL);
    g_autoptr(PtTableReader) reader = pt_table_reader_open_bytes("t", input, NULL, &error);
    pt_fuzz_check_refusal(reader, error);
    while (reader && pt_table_reader_next(reader, &error)) {
        for (int column = 0; column < pt_table_reader_column_count(reader); column++) {
            PtCell cell = pt_table_reader_cell(reader, column);
            g_assert_true(cell.text[cell.length] == '\0' && g_utf8_validate(cell.text, -1, NULL));
            g_string_append_len(cells, cell.text, (gssize)cell.length + 1);
        }
    }
    return error ? NULL : g_steal_pointer(&cells);
}

static void fuzz_table(GBytes *input)
{
    g_autoptr(GString) cells = read_cells(input);
    g_autoptr(GError) error = NULL;
    g_autoptr(PtTableReader) reader = pt_table_reader_open_bytes("t", input, NULL, NULL);
    PtTableLoadOptions options = {.threads = 1, .single_precision = g_bytes_get_size(input) % 2};
    g_autoptr(PtTable) table = reader ? pt_table_load_reader(reader, &options, &error) : NULL;
    if (reader)
        pt_fuzz_check_refusal(table, error);
    if (!table)
        return;

    /* Row by row and all at once, it is the same table. */
    g_assert_nonnull(cells);
    size_t count = 0;
    for (size_t i = 0; i < cells->len; i++)
        count += cells->str[i] == '\0';
    g_assert_cmpuint(count, ==, table->row_count * (size_t)table->column_count);
    for (const PtColumn *column = table->columns; column < table->columns + table->column_count; column++)
        for (size_t row = 0; column->codes && row < table->row_count; row++)
            g_assert_true(column->codes[row] == PT_CODE_MISSING || column->codes[row] < column->value_count);
}

static bool take_build(PtBuild *build, G_GNUC_UNUSED void *data, G_GNUC_UNUSED GError **error)
{
    g_assert_true(build->id && build->tests->len > 0);
    pt_build_free(build);
    return true;
}

static void fuzz_history(GBytes *input)
{
    g_autoptr(GError) error = NULL;
    bool read = pt_history_table_read("t", &(PtHistoryTableOptions){.bytes = input}, take_build, NULL, &error);
    pt_fuzz_check_refusal(read, error);
}

static void fuzz_export(GBytes *input)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) defects =
        pt_defects_read(pt_fuzz_write("export", input), (const char *[]){NULL}, NULL, &error);
    pt_fuzz_check_refusal(defects, error);
    for (guint i = 0; defects && i < defects->len; i++) {
        const PtDefect *defect = defects->pdata[i];
        g_assert_true(*defect->id && g_utf8_validate(defect->title, -1, NULL));
    }
}

static void fuzz_manifest(GBytes *input)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) entries = pt_manifest_load(pt_fuzz_write("runs.csv", input), NULL, NULL, &error);
    pt_fuzz_check_refusal(entries, error);
    for (guint i = 0; entries && i < entries->len; i++) {
        const PtManifestEntry *entry = entries->pdata[i];
        g_assert_true(entry->job && entry->run && entry->path && entry->attempt >= 1);
    }
}

static void fuzz_commit_table(GBytes *input)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) commits = pt_labelled_commits_load(pt_fuzz_write("commits", input), NULL, &error);
    pt_fuzz_check_refusal(commits, error);
    static PtFixModel *model;
    if (!model)
        model = pt_fix_model_load(NULL, NULL);
    for (guint i = 0; commits && i < commits->len; i++)
        pt_fix_classify(model, &g_array_index(commits, PtLabelledCommit, i).input);
}

static void fuzz_metric_table(GBytes *input)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PtChangeStream) stream =
        pt_change_table_load(pt_fuzz_write("metrics", input), NULL, 1, &(bool){0}, &error);
    pt_fuzz_check_refusal(stream, error);
    for (uint32_t i = 0; stream && i < stream->count; i++)
        g_assert_true(stream->changes[i].blamed_from > i && isfinite(stream->changes[i].prior));
}

/* A --where, a --derive and an --ordinal, each on a line that may be empty; then a table to learn "y" from. */
static void fuzz_labelled_table(GBytes *input)
{
    PtSlice rest = pt_fuzz_slice(input);
    g_autofree char *where = pt_fuzz_take(&rest, "\n"), *derive = pt_fuzz_take(&rest, "\n"),
                    *ordinal = pt_fuzz_take(&rest, "\n");
    if (!g_utf8_validate(where, -1, NULL) || !g_utf8_validate(derive, -1, NULL) || !g_utf8_validate(ordinal, -1, NULL))
        return;
    g_autoptr(GBytes) table = pt_fuzz_take_message(&rest);
    PtTableRules rules = {"y",
                          .time = g_bytes_get_size(table) % 2 ? "when" : NULL,
                          .where = (const char *[]){*where ? where : NULL, NULL},
                          .derive = (const char *[]){*derive ? derive : NULL, NULL},
                          .ordinals = (const char *[]){*ordinal ? ordinal : NULL, NULL},
                          .threads = 1};
    g_autoptr(GError) error = NULL;
    g_autoptr(PtExamples) examples = pt_examples_load(pt_fuzz_write("labelled", table), &rules, &error);
    pt_fuzz_check_refusal(examples, error);
    if (examples)
        pt_audit_free(pt_audit_new(examples));
}

static void sow_encoded_tables(GPtrArray *seeds)
{
    static const char table[] = "a\tb\r\n1\t\"x\"\r\n";
    char packed[100];
    g_ptr_array_add(seeds, g_bytes_new(packed, ZSTD_compress(packed, sizeof packed, table, strlen(table), 1)));
    size_t size = 0;
    char *wide = g_convert(table, -1, "UTF-16", "UTF-8", NULL, &size, NULL);
    g_ptr_array_add(seeds, g_bytes_new_take(wide, size));
}

#define WORDS                                                                                                          \
    "\"|\"\"|\r\n|;|\t|sep=;\n|\xef\xbb\xbf|\xff\xfe|\x1f\x8b|{\"|\":[|\\u0000|\\ud83d|null|@data\n|@attribute |{0 |"  \
    "1e308|-1|01/02/03|9999-12-31|99999999999999999999"

PT_FUZZ(table, fuzz_table, sow_encoded_tables, WORDS, 3000)
PT_FUZZ(history, fuzz_history, NULL, WORDS, 1000)
PT_FUZZ(manifest, fuzz_manifest, NULL, WORDS, 1000)
PT_FUZZ(commit_table, fuzz_commit_table, NULL, WORDS, 500)
PT_FUZZ(metric_table, fuzz_metric_table, NULL, WORDS, 500)
PT_FUZZ(labelled_table, fuzz_labelled_table, NULL, WORDS, 500)
PT_FUZZ(export, fuzz_export, NULL, WORDS, 500)
