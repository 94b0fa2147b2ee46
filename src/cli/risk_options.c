#include "cli/risk_options.h"

bool pt_call_risk_recipe(const PtCall *call, PtRiskRecipe *recipe, GError **error)
{
    const PtResampler *resampler = pt_resampler_find(pt_call_text(call, "resample"), error);
    if (!resampler)
        return false;
    *recipe = (PtRiskRecipe){.resampler = resampler == &pt_resampler_none ? NULL : resampler,
                             .wait = (double)pt_call_integer(call, "wait-days") * PT_DAY_SECONDS,
                             .seed = pt_call_seed(call),
                             .threads = pt_call_threads(call)};
    g_auto(GStrv) names = g_strsplit(PT_RISK_LEARNER_NAMES, "|", -1);
    for (unsigned i = 0; names[i]; i++)
        if (g_str_equal(names[i], pt_call_text(call, "learner")))
            recipe->learner = i;
    if (recipe->resampler && recipe->learner != PT_RISK_LEARNER_AUTO)
        return pt_fail(error, PT_ERROR_USAGE, "--resample goes only with --learner auto");
    return true;
}
