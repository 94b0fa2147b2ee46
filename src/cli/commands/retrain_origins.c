#include "changes/origins/ranker.h"
#include "cli/mining.h"

static bool study(PtCall *call, const char *folder, PtOriginRanker *pupil, GError **error)
{
    g_autoptr(PtRepo) repo = pt_repo_open(folder, error);
    g_autoptr(PtFixModel) fixes = repo ? pt_fix_model_load(NULL, error) : NULL;
    PtMineOptions options = {.threads = pt_call_threads(call), .fixes = fixes, .ranker = pupil};
    g_autoptr(PtMined) mined =
        fixes && pt_repo_resolve(repo, "HEAD", &options.tip, error) ? pt_mine(repo, &options, error) : NULL;
    return mined != NULL;
}

static bool run(PtCall *call, GError **error)
{
    const char *path = pt_call_model_target(call, error);
    if (!path)
        return false;
    g_autoptr(PtOriginRanker) pupil = pt_origin_ranker_new_pupil();
    for (const char *const *folder = pt_call_arguments(call); *folder; folder++)
        if (!study(call, *folder, pupil, error))
            return false;
    size_t fixes = 0;
    if (!pt_origin_ranker_train(pupil, path, pt_call_seed(call), &fixes, error))
        return false;
    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_output_int(pt_output_field(out, "fixes"), (int64_t)fixes);
    return pt_output_finish(out, error);
}

static const PtOption options[] = {
    PT_MODEL_TARGET_OPTION,
    {0},
};

const PtCommand pt_command_retrain_origins = {
    .name = "retrain origins",
    .arguments = "REPO...",
    .summary = "Train the model that picks a fix's origin",
    .description =
        "Learns from the \"Fixes:\" trailers of each REPO. Pass the result to `commits` or `risk` with --model.",
    .topic = PT_TOPIC_MODELS,
    .takes = PT_TAKES_FORMAT | PT_TAKES_THREADS | PT_TAKES_SEED,
    .options = options,
    .min_arguments = 1,
    .max_arguments = PT_ANY_COUNT,
    .run = run,
};
