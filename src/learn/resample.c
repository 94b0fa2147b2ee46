#include "learn/resample.h"

#include "base/named.h"
#include "learn/class_rows.h"
#include "learn/random.h"
#include "learn/smote.h"
#include "learn/sso.h"

#define PAST_BALANCE 1.25

static PtDataset *leave_alone(const PtDataset *train, G_GNUC_UNUSED const PtResampleOptions *options)
{
    return pt_dataset_subset(train, NULL, train->n_rows);
}

static PtDataset *weigh_classes(const PtDataset *train, const PtResampleOptions *options)
{
    PtDataset *balanced = leave_alone(train, options);
    pt_dataset_balance(balanced);
    return balanced;
}

static PtDataset *undersample(const PtDataset *train, const PtResampleOptions *options)
{
    g_autoptr(PtClassRows) classes = pt_class_rows_new(train);
    g_autofree bool *kept = g_new0(bool, train->n_rows + 1);
    double target = ceil((double)classes->smallest / (options->ratio > 0 ? options->ratio : 1));
    for (uint32_t label = 0; label < train->n_classes; label++) {
        size_t count = pt_class_size(classes, label), wanted = (size_t)fmin((double)count, target);
        uint32_t *members = pt_class_members(classes, label);
        PtRandom random = pt_random(options->seed, label);
        pt_random_shuffle(&random, members, count, wanted);
        for (size_t i = 0; i < wanted; i++)
            kept[members[i]] = true;
    }
    return pt_dataset_keep(train, kept);
}

static PtDataset *oversample(const PtDataset *train, const PtResampleOptions *options)
{
    g_autoptr(PtClassRows) classes = pt_class_rows_new(train);
    size_t target = pt_class_growth_target(classes, classes->largest, options->ratio), total = train->n_rows;
    g_autofree uint32_t *rows = g_renew(uint32_t, pt_range_new(total), total + target * classes->n_present + 1);
    for (uint32_t label = 0; label < train->n_classes; label++) {
        uint32_t count = (uint32_t)pt_class_size(classes, label);
        PtRandom random = pt_random(options->seed, label);
        for (size_t size = count; count > 0 && size < target; size++)
            rows[total++] = pt_class_members(classes, label)[pt_random_below(&random, count)];
    }
    return pt_dataset_subset(train, rows, total);
}

static PtDataset *smote(const PtDataset *train, const PtResampleOptions *options)
{
    g_autoptr(PtClassRows) classes = pt_class_rows_new(train);
    size_t target = pt_class_growth_target(classes, classes->largest, options->ratio);
    return pt_smote(train, target, target, options);
}

/* Replaces `*data`, and keeps count of its real rows, which come first. */
static void cut_class(PtDataset **data, size_t *n_real, uint32_t label, size_t size, const PtResampleOptions *options)
{
    g_autoptr(PtDataset) before = *data;
    PtDataset *after = *data = pt_sso(before, *n_real, label, size, options);
    uint32_t last_real = before->stored_rows ? before->stored_rows[*n_real - 1] : (uint32_t)*n_real - 1;
    *n_real = 0;
    while (*n_real < after->n_rows && after->stored_rows[*n_real] <= last_real)
        ++*n_real;
}

/* The classes meet halfway between the smallest and the largest. */
static PtDataset *sso_smote_sso(const PtDataset *train, const PtResampleOptions *options)
{
    g_autoptr(PtClassRows) classes = pt_class_rows_new(train);
    size_t upper = (classes->smallest + classes->largest + 1) / 2;
    size_t lower = pt_class_growth_target(classes, upper, options->ratio);
    g_autoptr(PtDataset) thinned = leave_alone(train, options);
    for (uint32_t label = 0; label < train->n_classes; label++) {
        g_autoptr(PtDataset) before = thinned;
        thinned = pt_sso(before, before->n_rows, label, upper, options);
    }
    size_t n_real = thinned->n_rows;
    PtDataset *data = pt_smote(thinned, lower, (size_t)ceil((double)lower * PAST_BALANCE), options);
    for (uint32_t label = 0; label < train->n_classes && n_real > 0; label++)
        if (pt_class_size(classes, label) < lower)
            cut_class(&data, &n_real, label, lower, options);
    return data;
}

const PtResampler pt_resampler_none = {"none", "the rows as they are", .apply = leave_alone};
const PtResampler pt_resampler_weights = {"weights", "every class weighs the same", weigh_classes,
                                          .changes_odds = true};
const PtResampler pt_resampler_threshold = {"threshold", "the decision threshold moves to the class's share",
                                            leave_alone, .moves_threshold = true};
const PtResampler pt_resampler_under = {"under", "random undersampling", undersample, .changes_odds = true};
const PtResampler pt_resampler_over = {"over", "random oversampling", oversample, .changes_odds = true};
const PtResampler pt_resampler_smote = {"smote", "new rows between near neighbours", smote, .changes_odds = true};
const PtResampler pt_resampler_sso_smote_sso = {"sso-smote-sso", "SMOTE between two searches for the best rows",
                                                sso_smote_sso, .changes_odds = true};

static const PtResampler *const resamplers[] = {
    &pt_resampler_none, &pt_resampler_weights, &pt_resampler_threshold,     &pt_resampler_under,
    &pt_resampler_over, &pt_resampler_smote,   &pt_resampler_sso_smote_sso, NULL,
};

const PtResampler *const *pt_resamplers(void)
{
    return resamplers;
}

const PtResampler *pt_resampler_find(const char *name, GError **error)
{
    return pt_named_find((PtNamedList)resamplers, "resampler", name, error);
}

uint32_t pt_balanced_choice(const float *outputs, const double *shares, uint32_t n_classes)
{
    if (n_classes == 2)
        return outputs[0] > (float)shares[1];
    uint32_t choice = 0;
    double best = -1;
    for (uint32_t label = 0; label < n_classes; label++) {
        if (shares[label] > 0 && outputs[label] / shares[label] > best) {
            best = outputs[label] / shares[label];
            choice = label;
        }
    }
    return choice;
}
