#include "base/progress.h"
#include "changes/fixes/sample.h"
#include "cli/mining.h"

static bool write_commit(PtOutput *out, const PtMining *mining, const PtCommitView *view, const char *drafter,
                         GError **error)
{
    char sha[PT_OID_TEXT_SIZE];
    pt_oid_format(mining->repo, &view->commit->id, sha);
    double probability = view->commit->fix_probability;
    if (drafter && !pt_fix_draft(drafter, view->message, &probability, error)) {
        g_prefix_error(error, "--draft failed on commit %s: ", sha);
        return false;
    }
    PtFixInput shape = {.files = view->commit->n_changes};
    for (uint32_t i = 0; i < view->commit->n_changes; i++) {
        shape.added += view->changes[i].added;
        shape.deleted += view->changes[i].deleted;
    }
    pt_output_text(out, sha);
    pt_output_bool(out, probability >= mining->fix_threshold);
    pt_output_number(out, probability, 2);
    pt_output_text(out, drafter ? "command" : "model");
    pt_output_int(out, shape.files);
    pt_output_int(out, shape.added);
    pt_output_int(out, shape.deleted);
    pt_output_text(out, view->message);
    return true;
}

static bool run(PtCall *call, GError **error)
{
    g_autoptr(PtMining) mining = pt_call_mining(call, error);
    g_autoptr(PtMined) mined = mining ? pt_mine(mining->repo, &mining->options, error) : NULL;
    if (!mined)
        return false;
    g_autoptr(GArray) sample = pt_fix_sample_draw(mined, (size_t)pt_call_integer(call, "size"), pt_call_seed(call));
    /* A sample is a file to correct and train on, and text would flatten its messages. */
    g_autoptr(PtOutput) out =
        pt_output_new(stdout, pt_call_given(call, "format") ? pt_call_format(call) : PT_FORMAT_CSV);
    pt_output_table(out, "commits",
                    PT_NAMES("sha", "bugfix", "fix_probability", "drafted_by", "files", "added", "deleted", "message"));
    g_autoptr(PtProgress) progress = pt_progress_new("Drafting", sample->len);
    for (guint i = 0; i < sample->len; i++) {
        PtCommitView view = pt_mined_view(mined, g_array_index(sample, uint32_t, i));
        if (!write_commit(out, mining, &view, pt_call_text(call, "draft"), error))
            return false;
        pt_progress_add(progress, 1);
    }
    return pt_output_finish(out, error);
}

static const PtOption options[] = {
    {.name = "size", .kind = PT_OPTION_INTEGER, .value_name = "N", .help = "Commits to draw", .fallback = "300"},
    {.name = "draft",
     .kind = PT_OPTION_TEXT,
     .value_name = "COMMAND",
     .help = "A shell command that reads a message and prints yes, no or a probability"},
    PT_MINING_OPTIONS,
    {0},
};

const PtCommand pt_command_commits_sample = {
    .name = "commits sample",
    .summary = "Draw commits to label as bugfixes or not",
    .description = "Writes CSV with a drafted `bugfix` column. Correct it, then train on it:\n\n"
                   "  portent commits sample > sample.csv\n"
                   "  portent retrain fixes sample.csv -o fixes.model",
    .topic = PT_TOPIC_CHANGES,
    .takes = PT_MINING_TAKES | PT_TAKES_SEED,
    .options = options,
    .run = run,
};
