#include "learn/compare/scores.h"

#include "learn/tabular/pipeline.h"

static const char *const names[PT_SCORE_COUNT][2] = {
    {"auc", "AUC"}, {"pr_auc", "PR AUC"}, {"mcc", "MCC"}, {"f1", "F1"}, {"gmean", "G-mean"}, {"accuracy", "accuracy"},
};

const char *pt_score_name(PtScoreKind kind)
{
    return names[kind][0];
}

const char *pt_score_title(PtScoreKind kind)
{
    return names[kind][1];
}

PtScoreKind pt_score_find(const char *name)
{
    for (PtScoreKind kind = 0; kind < PT_SCORE_COUNT; kind++)
        if (g_ascii_strcasecmp(names[kind][0], name) == 0)
            return kind;
    g_assert_not_reached();
}

static double mean_pr_auc(const float *outputs, const uint32_t *labels, size_t n_rows, uint32_t n_classes)
{
    double sum = 0, count = 0;
    for (uint32_t label = n_classes == 2; label < n_classes; label++) {
        g_auto(PtScored) scored = pt_outputs_of_class(outputs, labels, n_rows, n_classes, label);
        double area = pt_pr_auc(scored);
        sum += isnan(area) ? 0 : area;
        count += !isnan(area);
    }
    return pt_ratio(sum, count);
}

PtScores pt_scores_measure(const float *outputs, const uint32_t *choices, const uint32_t *labels, size_t n_rows,
                           uint32_t n_classes)
{
    g_autoptr(PtConfusion) confusion = pt_confusion_new(n_classes);
    for (size_t row = 0; row < n_rows; row++)
        pt_confusion_add(confusion, labels[row], choices[row], 1);
    return (PtScores){{
        [PT_SCORE_AUC] = pt_outputs_auc(outputs, labels, n_rows, n_classes),
        [PT_SCORE_PR_AUC] = mean_pr_auc(outputs, labels, n_rows, n_classes),
        [PT_SCORE_MCC] = pt_confusion_mcc(confusion),
        [PT_SCORE_F1] = (n_classes == 2 ? pt_confusion_class(confusion, 1) : pt_confusion_macro(confusion)).f1,
        [PT_SCORE_GMEAN] = pt_confusion_gmean(confusion),
        [PT_SCORE_ACCURACY] = pt_confusion_accuracy(confusion),
    }};
}
