#include "defects/estimates.h"

#include "defects/models.h"

bool pt_triage_models_load(PtStore *store, const char *project, PtTriageModels *models, GError **error)
{
    for (PtQuestion question = 0; question < PT_QUESTION_COUNT; question++)
        if (!(models->of[question] = pt_defect_models_load_triage(store, project, question, error)))
            return false;
    return true;
}

void pt_triage_models_clear(PtTriageModels *models)
{
    for (PtQuestion question = 0; question < PT_QUESTION_COUNT; question++)
        g_clear_pointer(&models->of[question], pt_triage_free);
}

static json_t *answer(const PtTriage *triage, const PtCase *report)
{
    json_t *reasons = NULL;
    double probability = triage ? pt_triage_predict(triage, report, &reasons) : NAN;
    reasons = reasons ? reasons : json_array();
    if (isnan(probability))
        json_array_append_new(reasons, json_string("cannot tell: too few answered reports, or too weak a backtest"));
    return json_pack("{so so}", "probability", pt_json_number(probability), "reasons", reasons);
}

json_t *pt_defect_estimate(PtTracker *tracker, const PtTriageModels *models, const PtDefect *defect, GError **error)
{
    g_autofree PtTerms *terms = pt_terms_new(defect);
    pt_defect_index_note_rarities(pt_tracker_catalog(tracker)->index, terms);
    PtCase report = {.defect = defect, .terms = terms};
    if (!pt_tracker_find_neighbourhood(tracker, &report, error))
        return NULL;
    json_t *estimates = json_object();
    for (PtQuestion question = 0; question < PT_QUESTION_COUNT; question++) {
        bool arises = (question == PT_ASK_BAD_FIX) == (defect->resolution == PT_DEFECT_FIXED);
        json_object_set_new(estimates, pt_question_name(question),
                            arises ? answer(models->of[question], &report) : json_null());
    }
    return estimates;
}
