#include "learn/compare/candidates.h"

#include "base/named.h"

#include <string.h>

#define DEFAULT_LEARNERS "blend boosting forest logistic gaussian-nb"
#define DEFAULT_RESAMPLERS "none under"
#define LEARNERS_BESIDE_TRANSFER "boosting forest tree"

static void add_once(GPtrArray *items, const void *item)
{
    if (!g_ptr_array_find(items, item, NULL))
        g_ptr_array_add(items, (void *)item);
}

static GPtrArray *find_all(const char *const *lists, const char *fallback, PtNamedList known, const char *kind,
                           GError **error)
{
    g_autofree char *joined = g_strjoinv(" ", (char **)lists);
    g_auto(GStrv) names = g_strsplit_set(joined[strspn(joined, " ,|")] ? joined : fallback, " ,|", -1);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (char **name = names; *name; name++) {
        if (g_ascii_strcasecmp(*name, "all") == 0) {
            for (PtNamedList item = known; *item; item++)
                add_once(found, *item);
        } else if (**name) {
            const void *item = pt_named_find(known, kind, *name, error);
            if (!item)
                return NULL;
            add_once(found, item);
        }
    }
    return g_steal_pointer(&found);
}

/* Lends the part of `setting` that the learner should read, or gives NULL if it is meant for others. */
static const char *setting_for(const PtLearner *learner, const PtParamSpec *specs, const char *setting)
{
    g_autofree char *head = g_strndup(setting, strcspn(setting, ".="));
    const char *rest = setting + strlen(head);
    int index = pt_params_find(specs, head);
    if (*rest == '.' && pt_learner_find(g_strdelimit(head, "_", '-'), NULL) == learner)
        return rest + 1;
    return index >= 0 && (*rest != '.' || specs[index].member) ? setting : NULL;
}

static bool is_for_member(const char *setting)
{
    return setting[strcspn(setting, ".=")] == '.';
}

static bool add_pair(PtModelCandidates *candidates, PtModelCandidate pair, char **settings, bool *used, GError **error)
{
    g_autofree PtParamSpec *joined = pair.transfer ? pt_transfer_settings(pair.transfer, pair.learner, NULL) : NULL;
    const PtParamSpec *specs = joined ? joined : pair.learner->params;
    g_autoptr(GString) own = g_string_new(NULL);
    g_autoptr(GString) members = g_string_new(NULL);
    for (size_t i = 0; settings[i]; i++) {
        const char *setting = setting_for(pair.learner, specs, settings[i]);
        if (!setting || (is_for_member(setting) && strchr(setting, '|')))
            continue;
        used[i] = true;
        g_string_append_printf(own, " %s", setting);
        if (is_for_member(setting))
            g_string_append_printf(members, " %s", setting);
    }
    PtSpace *space = pt_space_new(specs, own->str, error);
    if (!space) {
        g_prefix_error(error, "%s: ", pair.learner->name);
        return false;
    }
    pair.member_params = g_strdup(members->str);
    pair.specs = g_steal_pointer(&joined);
    g_array_append_val(candidates->pairs, pair);
    g_ptr_array_add(candidates->spaces, space);
    return true;
}

/* Returns a PtModelCandidate for each learner alone, then for each method with those of the first `n_named` that it can
 * train. */
static GArray *list_models(const GPtrArray *learners, unsigned n_named, const GPtrArray *methods)
{
    GArray *models = g_array_new(FALSE, FALSE, sizeof(PtModelCandidate));
    for (unsigned i = 0; i < learners->len; i++)
        g_array_append_vals(models, &(PtModelCandidate){.learner = learners->pdata[i]}, 1);
    for (unsigned m = 0; m < methods->len; m++) {
        const PtTransfer *method = methods->pdata[m];
        unsigned before = models->len;
        for (unsigned i = 0; i < n_named; i++)
            if (pt_transfer_takes(method, learners->pdata[i]))
                g_array_append_vals(models, &(PtModelCandidate){learners->pdata[i], .transfer = method}, 1);
        if (models->len == before)
            g_array_append_vals(models, &(PtModelCandidate){method->learner, .transfer = method}, 1);
    }
    return models;
}

static bool add_pairs(PtModelCandidates *candidates, const GArray *models, const GPtrArray *resamplers, char **settings,
                      GError **error)
{
    g_autofree bool *used = g_new0(bool, g_strv_length(settings) + 1);
    for (unsigned i = 0; i < models->len * resamplers->len; i++) {
        PtModelCandidate pair = g_array_index(models, PtModelCandidate, i / resamplers->len);
        pair.resampler = resamplers->pdata[i % resamplers->len];
        if (!add_pair(candidates, pair, settings, used, error))
            return false;
    }
    for (size_t i = 0; settings[i]; i++)
        if (!used[i])
            return pt_fail(error, PT_ERROR_USAGE,
                           "none of the learners being compared takes '%s'; write SETTING=A|B or LEARNER.SETTING=A|B",
                           settings[i]);
    return true;
}

PtModelCandidates *pt_model_candidates_new(const char *const *learners, const char *const *resamplers,
                                           const char *const *transfers, const char *const *settings, GError **error)
{
    g_autoptr(GPtrArray) chosen = find_all(learners, transfers ? LEARNERS_BESIDE_TRANSFER : DEFAULT_LEARNERS,
                                           (PtNamedList)pt_learners(), "learner", error);
    g_autoptr(GPtrArray) ways = chosen ? find_all(resamplers, transfers ? "none" : DEFAULT_RESAMPLERS,
                                                  (PtNamedList)pt_resamplers(), "resampler", error)
                                       : NULL;
    if (!ways)
        return NULL;
    g_autoptr(GPtrArray) methods =
        transfers ? find_all(transfers, "all", (PtNamedList)pt_transfers(), "transfer method", error)
                  : g_ptr_array_new();
    if (!methods)
        return NULL;
    g_autoptr(GArray) models = list_models(chosen, *learners ? chosen->len : 0, methods);
    g_autofree char *joined = g_strjoinv(" ", (char **)settings);
    g_auto(GStrv) each = pt_params_split(joined);
    g_autoptr(PtModelCandidates) candidates = g_new(PtModelCandidates, 1);
    candidates->pairs = g_array_new(FALSE, FALSE, sizeof(PtModelCandidate));
    candidates->spaces = g_ptr_array_new_with_free_func((GDestroyNotify)pt_space_free);
    return add_pairs(candidates, models, ways, each, error) ? g_steal_pointer(&candidates) : NULL;
}

void pt_model_candidates_free(PtModelCandidates *candidates)
{
    if (!candidates)
        return;
    for (unsigned i = 0; i < candidates->pairs->len; i++) {
        g_free(g_array_index(candidates->pairs, PtModelCandidate, i).member_params);
        g_free(g_array_index(candidates->pairs, PtModelCandidate, i).specs);
    }
    g_array_unref(candidates->pairs);
    g_ptr_array_unref(candidates->spaces);
    g_free(candidates);
}
