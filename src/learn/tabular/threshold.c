#include "base/units.h"
#include "learn/tabular/pipeline.h"

#include <string.h>

bool pt_threshold_parse(const char *text, PtThresholdRule *rule, GError **error)
{
    static const struct {
        const char *word;
        PtThresholdGoal goal;
        bool takes_share;
    } forms[] = {{"f1", PT_THRESHOLD_BEST_F1, false},
                 {"mcc", PT_THRESHOLD_BEST_MCC, false},
                 {"precision=", PT_THRESHOLD_PRECISION, true},
                 {"recall=", PT_THRESHOLD_RECALL, true},
                 {"", PT_THRESHOLD_FIXED, true}};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        size_t length = strlen(forms[i].word);
        *rule = (PtThresholdRule){forms[i].goal, 0};
        if (g_ascii_strncasecmp(text, forms[i].word, length) == 0 &&
            (forms[i].takes_share ? pt_share_parse(text + length, &rule->value, NULL) : !text[length]))
            return true;
    }
    return pt_fail(error, PT_ERROR_USAGE,
                   "--threshold '%s': write a probability, f1, mcc, precision=SHARE or recall=SHARE", text);
}

float pt_threshold_find(PtThresholdRule rule, PtScored scored)
{
    if (rule.goal <= PT_THRESHOLD_FIXED)
        return rule.goal == PT_THRESHOLD_FIXED ? (float)rule.value : 0.5F;
    g_autoptr(PtCurve) curve = pt_curve_new(scored);
    if (rule.goal == PT_THRESHOLD_PRECISION)
        return pt_curve_at_precision(curve, rule.value).threshold;
    if (rule.goal == PT_THRESHOLD_RECALL)
        return pt_curve_at_recall(curve, rule.value).threshold;
    return (rule.goal == PT_THRESHOLD_BEST_F1 ? pt_curve_best_f1(curve) : pt_curve_best_mcc(curve)).threshold;
}
