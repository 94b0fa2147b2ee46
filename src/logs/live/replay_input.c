#include "logs/live/replay_input.h"

#include "base/context.h"
#include "logs/line/source.h"
#include "logs/runs/clock.h"
#include "logs/runs/manifest.h"
#include "logs/runs/mutes.h"
#include "logs/runs/stored_log.h"

static PtReplayInput *input_new(GPtrArray *sources)
{
    PtReplayInput *input = g_new(PtReplayInput, 1);
    input->runs = g_array_new(FALSE, FALSE, sizeof(PtReplayRun));
    input->sources = sources;
    input->mutes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_strfreev);
    return input;
}

void pt_replay_input_free(PtReplayInput *input)
{
    if (!input)
        return;
    g_array_unref(input->runs);
    g_hash_table_unref(input->mutes);
    g_ptr_array_unref(input->sources);
    g_free(input);
}

static const char *own_branch(const char *branch, const char *pull_request, const char *default_branch)
{
    return pt_branch_is_default(branch, default_branch) ? pull_request : branch;
}

static bool scan_file(const void *log, PtLineSink sink, void *context, void *data G_GNUC_UNUSED, GError **error)
{
    return pt_log_scan(log, sink, context, error);
}

PtReplayInput *pt_replay_input_from_manifest(const char *path, const PtTableOptions *table, const char *job,
                                             const char *default_branch, PtReplayOptions *options, GError **error)
{
    GPtrArray *entries = pt_manifest_load(path, job, table, error);
    if (!entries)
        return NULL;
    g_autoptr(PtReplayInput) input = input_new(entries);
    for (guint i = 0; i < entries->len; i++) {
        const PtManifestEntry *entry = entries->pdata[i];
        PtReplayRun run = {
            .job = entry->job,
            .name = entry->run,
            .branch = own_branch(entry->branch, entry->pull_request, default_branch),
            .outcome = entry->outcome,
            .log = entry->path,
        };
        if (!job || g_str_equal(job, entry->job))
            g_array_append_val(input->runs, run);
    }
    if (job && !input->runs->len) {
        pt_error_set(error, PT_ERROR_NOT_FOUND, "%s lists no run of the job '%s'; check --job", path, job);
        return NULL;
    }
    options->scan = scan_file;
    return g_steal_pointer(&input);
}

static bool scan_stored(const void *run, PtLineSink sink, void *context, void *store, GError **error)
{
    return pt_run_scan_log(store, run, sink, context, NULL, error);
}

static GArray *load_clock(const void *run, void *store, GError **error)
{
    return pt_run_load_clock(store, run, error);
}

static GStrv mutes_of(PtReplayInput *input, PtStore *store, const PtRun *run, GError **error)
{
    GStrv patterns = g_hash_table_lookup(input->mutes, run->job);
    if (patterns)
        return patterns;
    patterns = pt_mutes_load_patterns(store, run->project, run->job, error);
    if (patterns)
        g_hash_table_insert(input->mutes, run->job, patterns);
    return patterns;
}

PtReplayInput *pt_replay_input_from_store(PtStore *store, const char *project, const char *job,
                                          PtReplayOptions *options, GError **error)
{
    GPtrArray *newest_first = pt_runs_list(store, &(PtRunFilter){.project = project, .job = job}, error);
    if (!newest_first)
        return NULL;
    g_autoptr(PtReplayInput) input = input_new(newest_first);
    if (!newest_first->len) {
        pt_error_set(error, PT_ERROR_NOT_FOUND, "the store holds no runs%s",
                     job ? " of that job; `portent logs jobs` lists the jobs"
                         : "; add some with `portent logs import`, or name a runs.csv");
        return NULL;
    }
    for (guint i = newest_first->len; i-- > 0;) {
        const PtRun *stored = newest_first->pdata[i];
        PtReplayRun run = {
            .job = stored->job,
            .name = stored->name ? stored->name : stored->id,
            .branch = *stored->lineage ? stored->lineage : NULL,
            .muted = (const char *const *)mutes_of(input, store, stored, error),
            .outcome = stored->stopped ? PT_OUTCOME_CANCELLED : stored->outcome,
            .log = stored,
        };
        if (!run.muted)
            return NULL;
        g_array_append_val(input->runs, run);
    }
    options->scan = scan_stored;
    options->load_clock = load_clock;
    options->scan_data = store;
    options->threads = 1; /* one connection */
    return g_steal_pointer(&input);
}
