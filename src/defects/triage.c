#include "defects/triage.h"

#include "learn/ensemble.h"
#include "learn/linear.h"

enum {
    LEAST_POSITIVES = 10,
    SHOWN_REASONS = 3,
};

#define LEAST_AUC 0.6
#define TREES "trees=200 leaves=12 learning_rate=0.04 min_leaf=60 l2=20 feature_share=0.3 row_share=0.7 random_cuts=1"
#define HALF_LIFE_SECONDS (365 * 86400.0)

typedef struct {
    PtQuestion question;
    GPtrArray *cases;                    /* the answered ones, in the order in which the question arose */
    const PtDefectIndex *baseline_index; /* set while the baseline is tried */
    const char *settings;
    bool with_trees;
} Lessons;

typedef enum {
    ALL_SIGNALS,
    TF_IDF_ONLY,
    ALL_BUT_TF_IDF,
    NO_WORDS,
} View;

static int compare_times(const void *a, const void *b, void *data)
{
    PtQuestion question = ((const Lessons *)data)->question;
    double first = pt_question_asked_at(question, (*(const PtCase *const *)a)->defect);
    double second = pt_question_asked_at(question, (*(const PtCase *const *)b)->defect);
    return (first > second) - (first < second);
}

static void add_tf_idf(PtDataset *data, const PtDefectIndex *index, const PtTerms *terms, uint32_t label)
{
    g_autofree uint32_t *columns = g_new(uint32_t, terms->count + 1);
    g_autofree float *values = g_new(float, terms->count + 1);
    uint32_t count = 0;
    float squares = 1e-9F;
    for (const PtTerm *term = terms->items; term < terms->items + terms->count; term++) {
        if (term->kind != PT_TERM_WORD)
            continue;
        columns[count] = term->hash % (PT_SIGNAL_COLUMNS / 2);
        values[count] = pt_term_plain_weight(term, pt_defect_index_rarity(index, term->hash));
        squares += values[count] * values[count];
        count++;
    }
    for (uint32_t i = 0; i < count; i++)
        values[i] /= sqrtf(squares);
    pt_dataset_add(data, (PtRow){values, columns, count}, label, 1);
}

static PtRow row_in_view(const PtSignals *signals, View view)
{
    PtRow row = pt_signals_row(signals);
    uint32_t others = row.count - signals->tf_idf;
    uint32_t first = view == TF_IDF_ONLY ? others : view == NO_WORDS ? signals->words : 0;
    uint32_t end = view == ALL_SIGNALS || view == TF_IDF_ONLY ? row.count : others;
    return (PtRow){row.values + first, row.columns + first, end - first};
}

/* Cases `first` up to `end` that had an answer at `now`. Except for TF-IDF, the newest weigh most. */
static PtDataset *gather(const Lessons *lessons, View view, guint first, guint end, double now)
{
    PtDataset *data = pt_dataset_new_sparse(PT_SIGNAL_COLUMNS);
    double newest = pt_question_asked_at(lessons->question, ((const PtCase *)lessons->cases->pdata[end - 1])->defect);
    for (guint i = first; i < end; i++) {
        const PtCase *report = lessons->cases->pdata[i];
        int answer = pt_question_answer(lessons->question, report->defect, now);
        if (answer >= 0 && lessons->baseline_index) {
            add_tf_idf(data, lessons->baseline_index, report->terms, (uint32_t)answer);
        } else if (answer >= 0) {
            g_autoptr(PtSignals) signals = pt_signals_new(lessons->question, report, false);
            double age = newest - pt_question_asked_at(lessons->question, report->defect);
            pt_dataset_add(data, row_in_view(signals, view), (uint32_t)answer,
                           view == TF_IDF_ONLY ? 1 : (float)exp2(-age / HALF_LIFE_SECONDS));
        }
    }
    return data;
}

/* For invalid reports the mean of the two models does better than the full one; for the other questions, worse. */
static bool average_with_tf_idf(const Lessons *lessons, guint end, double now, PtLinear *linear, GError **error)
{
    g_autoptr(PtDataset) data = gather(lessons, TF_IDF_ONLY, 0, end, now);
    PtFitOptions options = {.params = "l2=1 min_count=2"};
    g_autoptr(PtClassifier) model = pt_classifier_fit(&pt_learner_logistic, data, &options, error);
    if (!model)
        return false;
    const PtLinear *plain = pt_classifier_linear(model);
    linear->bias = (linear->bias + plain->bias) / 2;
    for (uint32_t column = 0; column < linear->n_features; column++)
        linear->weights[column] = (linear->weights[column] + plain->weights[column]) / 2;
    pt_linear_compact(linear);
    return true;
}

/* Leaves `triage` without a model where one answer is too rare to learn. */
static bool fit(const Lessons *lessons, guint end, double now, PtTriage *triage, GError **error)
{
    g_autoptr(PtDataset) data = gather(lessons, ALL_BUT_TF_IDF, 0, end, now);
    size_t positives = 0;
    for (size_t row = 0; row < data->n_rows; row++)
        positives += data->labels[row];
    if (MIN(positives, data->n_rows - positives) < LEAST_POSITIVES)
        return true;
    triage->model = pt_classifier_fit(&pt_learner_logistic, data, &(PtFitOptions){.params = lessons->settings}, error);
    if (!triage->model)
        return false;
    if (lessons->question == PT_ASK_INVALID && !lessons->baseline_index)
        return average_with_tf_idf(lessons, end, now, triage->model->states[0], error);
    if (!lessons->with_trees)
        return true;
    g_autoptr(PtDataset) facts = gather(lessons, NO_WORDS, 0, end, now);
    PtFitOptions options = {.params = TREES, .seed = 1, .threads = 1};
    return (triage->trees = pt_classifier_fit(&pt_learner_boosting, facts, &options, error));
}

/* Log-odds: the linear model's, or the mean of that and the trees'. */
static float margin_of(const PtTriage *triage, PtRow signals, const PtDataset *facts, size_t row)
{
    float margin = pt_linear_margin(pt_classifier_linear(triage->model), signals);
    if (!triage->trees)
        return margin;
    return (margin + pt_ensemble_score(pt_classifier_ensemble(triage->trees), pt_dataset_row(facts, row))) / 2;
}

/* For `newest`, which holds the cases from `first` on. */
static float *margins_of(const Lessons *lessons, const PtTriage *triage, const PtDataset *newest, guint first)
{
    g_autoptr(PtDataset) facts =
        triage->trees ? gather(lessons, NO_WORDS, first, first + (guint)newest->n_rows, INFINITY) : NULL;
    float *margins = g_new(float, newest->n_rows);
    for (size_t row = 0; row < newest->n_rows; row++)
        margins[row] = margin_of(triage, pt_dataset_row(newest, row), facts, row);
    return margins;
}

static double precision_of_top_tenth(PtScored scored)
{
    g_autoptr(PtCurve) curve = pt_curve_new(scored);
    size_t at = 0;
    while (at + 1 < curve->count &&
           10 * (curve->points[at].true_positives + curve->points[at].false_positives) < (double)scored.count)
        at++;
    return curve->points[at].precision;
}

/* On the newest fifth of the first `count` cases. */
static bool backtest(const Lessons *lessons, guint count, PtTriage *triage, GError **error)
{
    guint cut = count * 4 / 5;
    if (!cut)
        return true;
    double then = pt_question_asked_at(lessons->question, ((const PtCase *)lessons->cases->pdata[cut])->defect);
    g_autoptr(PtTriage) earlier = g_new0(PtTriage, 1);
    if (!fit(lessons, cut, then, earlier, error))
        return false;
    g_autoptr(PtDataset) newest = gather(lessons, ALL_SIGNALS, cut, count, INFINITY);
    PtBacktest *result = &triage->backtest;
    result->reports = (uint32_t)newest->n_rows;
    result->positives = 0;
    for (size_t row = 0; row < newest->n_rows; row++)
        result->positives += newest->labels[row];
    if (!earlier->model)
        return true;

    g_autofree float *scores = margins_of(lessons, earlier, newest, cut);
    for (size_t row = 0; row < newest->n_rows; row++)
        scores[row] = pt_sigmoid(scores[row]);
    PtScored scored = {scores, newest->labels, NULL, newest->n_rows};
    *(lessons->baseline_index ? &result->text_auc : &result->auc) = pt_roc_auc(scored);
    *(lessons->baseline_index ? &result->text_precision : &result->precision) = precision_of_top_tenth(scored);
    if (!lessons->baseline_index && result->positives)
        triage->calibration = pt_calibration_fit(PT_CALIBRATION_PLATT_LOGIT, scored);
    return true;
}

/* Picks the penalty without a look at the newest fifth. */
static bool choose_settings(Lessons *lessons, GError **error)
{
    static const char *const choices[] = {"l2=12 min_count=2 compact=1", "l2=1.5 min_count=2 compact=1"};
    double best = 0;
    lessons->settings = choices[0];
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        Lessons trial = {lessons->question, lessons->cases, .settings = choices[i]};
        g_autoptr(PtTriage) tried = g_new0(PtTriage, 1);
        if (!backtest(&trial, lessons->cases->len * 4 / 5, tried, error))
            return false;
        if (tried->backtest.auc > best) {
            best = tried->backtest.auc;
            lessons->settings = choices[i];
        }
    }
    return true;
}

/* The AUC must also lie two standard errors above chance. */
static bool is_sound(const PtBacktest *test)
{
    double rarer = MIN(test->positives, test->reports - test->positives);
    return rarer >= LEAST_POSITIVES && test->auc >= LEAST_AUC && test->auc - 2 / sqrt(12 * rarer) > 0.5;
}

/* The calibration comes from the backtest's model. The one that has seen all is shifted until, through it, the newest
 * fifth gets its true rate. */
static void align_with_calibration(const Lessons *lessons, const PtTriage *triage)
{
    guint first = lessons->cases->len * 4 / 5;
    g_autoptr(PtDataset) newest = gather(lessons, ALL_SIGNALS, first, lessons->cases->len, INFINITY);
    g_autofree float *margins = margins_of(lessons, triage, newest, first);
    float shift = 0;
    for (int halvings = 0; halvings < 12; halvings++) {
        double expected = 0;
        for (size_t row = 0; row < newest->n_rows; row++)
            expected += pt_calibration_apply(triage->calibration, pt_sigmoid(margins[row] + shift));
        shift += ldexpf(expected < triage->backtest.positives ? 2 : -2, -halvings);
    }
    PtLinear *linear = triage->model->states[0];
    linear->bias += triage->trees ? 2 * shift : shift;
}

PtTriage *pt_triage_fit(PtQuestion question, const PtCase *cases, size_t count, const PtDefectIndex *baseline_index,
                        GError **error)
{
    g_autoptr(PtTriage) triage = g_new0(PtTriage, 1);
    *triage = (PtTriage){question, .backtest = {0, 0, NAN, NAN, NAN, NAN}};
    g_autoptr(GPtrArray) answered = g_ptr_array_new();
    double latest = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        latest = fmax(latest, fmax(pt_defect_known_at(cases[i].defect), cases[i].defect->went_bad));
        if (pt_question_answer(question, cases[i].defect, INFINITY) >= 0)
            g_ptr_array_add(answered, (gpointer)&cases[i]);
    }
    /* Trees find how a fix's delay, discussion and place go together. The other questions gain nothing from them. */
    Lessons lessons = {question, answered, .with_trees = question == PT_ASK_BAD_FIX};
    Lessons baseline = {question, answered, baseline_index, .settings = "l2=1"};
    g_ptr_array_sort_with_data(answered, compare_times, &lessons);
    if (!choose_settings(&lessons, error) || !backtest(&lessons, answered->len, triage, error) ||
        (baseline_index && !backtest(&baseline, answered->len, triage, error)))
        return NULL;
    if (is_sound(&triage->backtest) && !fit(&lessons, answered->len, latest + 1, triage, error))
        return NULL;
    if (triage->model)
        align_with_calibration(&lessons, triage);
    return g_steal_pointer(&triage);
}

void pt_triage_free(PtTriage *triage)
{
    if (!triage)
        return;
    pt_classifier_free(triage->model);
    pt_classifier_free(triage->trees);
    pt_calibration_free(triage->calibration);
    g_free(triage);
}

/* How far each named signal raises the log-odds, on one scale. `facts` is the one row that the trees see. */
static float *find_pushes(const PtTriage *triage, const PtSignals *signals, const PtDataset *facts)
{
    const PtLinear *linear = pt_classifier_linear(triage->model);
    PtRow row = pt_signals_row(signals), plain = row_in_view(signals, TF_IDF_ONLY);
    g_autofree float *by_trees = triage->trees ? g_new0(float, PT_SIGNAL_COLUMNS) : NULL;
    if (by_trees)
        pt_ensemble_contributions(pt_classifier_ensemble(triage->trees), pt_dataset_row(facts, 0), 1, by_trees);
    float *pushes = g_new(float, signals->names->len);
    for (uint32_t i = 0; i < signals->names->len; i++) {
        pushes[i] = row.values[i] * linear->weights[row.columns[i]];
        if (i < plain.count)
            pushes[i] += plain.values[i] * linear->weights[plain.columns[i]];
        if (by_trees && i >= signals->words)
            pushes[i] += by_trees[row.columns[i]];
    }
    return pushes;
}

double pt_triage_predict(const PtTriage *triage, const PtCase *report, json_t **reasons)
{
    *reasons = json_array();
    if (!triage->model)
        return NAN;
    g_autoptr(PtSignals) signals = pt_signals_new(triage->question, report, true);
    g_autoptr(PtDataset) facts = pt_dataset_new_sparse(PT_SIGNAL_COLUMNS); /* it puts the columns in order */
    pt_dataset_add(facts, row_in_view(signals, NO_WORDS), 0, 1);
    g_autofree float *pushes = find_pushes(triage, signals, facts);
    float ceiling = INFINITY;
    for (int shown = 0; shown < SHOWN_REASONS; shown++) {
        float best = 0;
        const char *name = NULL;
        for (uint32_t i = 0; i < signals->names->len; i++) {
            if (pushes[i] > best && pushes[i] < ceiling) {
                best = pushes[i];
                name = signals->names->pdata[i];
            }
        }
        if (name)
            json_array_append_new(*reasons, pt_json_text(name));
        ceiling = best;
    }
    return pt_calibration_apply(triage->calibration, pt_sigmoid(margin_of(triage, pt_signals_row(signals), facts, 0)));
}

void pt_triage_save(const PtTriage *triage, GByteArray *out)
{
    pt_put_u32(out, triage->backtest.reports);
    pt_put_u32(out, triage->backtest.positives);
    pt_put_f64(out, triage->backtest.auc);
    pt_put_f64(out, triage->backtest.precision);
    if (triage->model) {
        pt_calibration_save(triage->calibration, out);
        pt_classifier_save(triage->model, out);
    }
    if (triage->trees)
        pt_classifier_save(triage->trees, out);
}

PtTriage *pt_triage_load(PtQuestion question, PtReader *in)
{
    g_autoptr(PtTriage) triage = g_new0(PtTriage, 1);
    triage->question = question;
    triage->backtest.reports = pt_get_u32(in);
    triage->backtest.positives = pt_get_u32(in);
    triage->backtest.auc = pt_get_f64(in);
    triage->backtest.precision = pt_get_f64(in);
    if (pt_reader_left(in)) {
        triage->calibration = pt_calibration_load(in);
        triage->model = pt_classifier_load(in, NULL);
        if (!triage->model || !pt_classifier_linear(triage->model) || triage->model->n_features != PT_SIGNAL_COLUMNS)
            return NULL;
    }
    if (pt_reader_left(in)) {
        triage->trees = pt_classifier_load(in, NULL);
        if (!triage->trees || !pt_classifier_ensemble(triage->trees) || triage->trees->n_features != PT_SIGNAL_COLUMNS)
            return NULL;
    }
    return pt_reader_done(in) ? g_steal_pointer(&triage) : NULL;
}
