#include "base/redact.h"
#include "base/units.h"
#include "changes/fixes/table.h"
#include "cli/command.h"

/* Starts the result with the columns that tell which commit a row is. */
static void start_table(PtOutput *out, bool has_sha)
{
    const char *const *names = PT_NAMES("sha", "bugfix", "fix_probability", "judged_by", "subject");
    pt_output_table(out, "commits", has_sha ? names : names + 1);
}

static bool classify_rows(PtTableReader *reader, const PtFixModel *model, double threshold, PtOutput *out,
                          GError **error)
{
    PtCommitColumns columns;
    if (!pt_commit_columns_find(reader, &columns, error))
        return false;
    int sha = pt_table_reader_find(reader, "sha|hash|commit_id|commit|id");
    start_table(out, sha >= 0);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    GError *failure = NULL;
    PtFixInput input;
    while (pt_table_reader_next(reader, &failure) && pt_commit_row_read(reader, &columns, text, &input, &failure)) {
        PtFixVerdict verdict = pt_fix_classify(model, &input);
        if (sha >= 0)
            pt_output_text(out, pt_table_reader_text(reader, sha));
        pt_output_bool(out, verdict.probability >= threshold);
        pt_output_number(out, verdict.probability, 2);
        pt_output_text(out, pt_author_word_name(verdict.word));
        g_autofree char *subject = pt_redact(redactor, text->str, (gssize)strcspn(text->str, "\r\n"));
        pt_output_text(out, subject);
    }
    if (failure)
        g_propagate_error(error, failure);
    return failure == NULL;
}

static bool run(PtCall *call, GError **error)
{
    PtTableOptions options;
    double threshold;
    if (!pt_call_table_options(call, &options, error) || !pt_call_share(call, "threshold", &threshold, error))
        return false;
    g_autoptr(PtFixModel) model = pt_fix_model_load(pt_call_list(call, "model"), error);
    g_autoptr(PtTableReader) reader = model ? pt_table_reader_open(pt_call_arguments(call)[0], &options, error) : NULL;
    g_autoptr(PtOutput) out = pt_call_output(call);
    return reader && classify_rows(reader, model, threshold, out, error) && pt_output_finish(out, error);
}

static const PtOption options[] = {
    {.name = "threshold",
     .kind = PT_OPTION_TEXT,
     .value_name = "P",
     .help = "The probability from which a commit counts as a bugfix",
     .fallback = G_STRINGIFY(PT_FIX_THRESHOLD)},
    {0},
};

const PtCommand pt_command_commits_classify = {
    .name = "commits classify",
    .arguments = "TABLE",
    .summary = "Tell which commits in a table are bugfixes",
    .description = "The table has a `message` column, and may have `files`, `added`, `deleted` and `merge`. The result "
                   "has one row for each of its rows, in order.",
    .topic = PT_TOPIC_CHANGES,
    .takes = PT_TAKES_FORMAT | PT_TAKES_MODEL | PT_TAKES_TABLE,
    .options = options,
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
