/* Stacking: the ranker learns from line scores that a linear model gave without seeing the log's project, as they will
 * be in use. Each log is also shown in disguise (another CI system, no colour, with passing runs to compare), so that
 * the ranker does not lean on what only the training sets' CI systems print. */
#include "logs/cause/training.h"

#include "base/parallel.h"
#include "learn/random.h"
#include "logs/cause/features.h"
#include "logs/cause/line_training.h"
#include "logs/cause/passing.h"

#define LINEAR_PARAMS "l2=3 min_count=3 iterations=40 compact=1"
#define RANKER_PARAMS "trees=400 learning_rate=0.03 leaves=20 min_leaf=80 l2=10 feature_share=0.2 bins=32 random_cuts=1"

enum {
    INNER_FOLDS = 4,
    WHOLE_CONTEXT = INNER_FOLDS, /* the linear models: one without each fold, then these two */
    WHOLE_TEXT,
    LINEARS,
};
enum {
    SHOWINGS = 2,
    SAFE_MARGIN = 10
};

/* What the blamed candidates of one log weigh together; an innocent one weighs 1. The first has the most of it: a
 * label often runs on into what only follows from the cause. */
#define BLAMED_WEIGHT 4.0f

#define COLOURS (PT_LINE_RED | PT_LINE_YELLOW | PT_LINE_GREEN | PT_LINE_BOLD)
#define CI_MARKS                                                                                                       \
    (PT_LINE_SECTION_START | PT_LINE_SECTION_END | PT_LINE_CI_ERROR | PT_LINE_CI_WARNING | PT_LINE_RUNNER |            \
     PT_LINE_VERDICT | PT_LINE_COMMAND)

typedef struct {
    const GPtrArray *logs;
    uint64_t seed;
    unsigned threads;
    PtKinds **kinds;    /* per worker */
    PtSurvey **surveys; /* per log */
    GArray *folds;      /* unsigned, by a project's order; INNER_FOLDS for a project that is not among the logs */
    PtLineRows lines;
    PtClassifier *linears[LINEARS];
    GError *errors[LINEARS];
    PtDataset **showings; /* SHOWINGS per log; NULL where one teaches nothing */
} Trainer;

static const PtLine *lines_of(const PtLabelledLog *log)
{
    return (const PtLine *)(const void *)log->lines->data;
}

static unsigned fold_of(const Trainer *trainer, unsigned order)
{
    return g_array_index(trainer->folds, unsigned, order);
}

static void fit_linear(size_t which, G_GNUC_UNUSED unsigned worker, void *data)
{
    Trainer *trainer = data;
    const PtDataset *all = which == WHOLE_TEXT ? trainer->lines.text : trainer->lines.context;
    g_autofree uint32_t *rows = g_new(uint32_t, all->n_rows + 1);
    size_t count = 0;
    for (uint32_t row = 0; row < all->n_rows; row++)
        if (fold_of(trainer, g_array_index(trainer->lines.projects, unsigned, row)) != which)
            rows[count++] = row;
    g_autoptr(PtDataset) subset = pt_dataset_subset(all, rows, count);
    PtFitOptions options = {.params = LINEAR_PARAMS, .seed = trainer->seed, .threads = 1};
    trainer->linears[which] = pt_classifier_fit(&pt_learner_logistic, subset, &options, &trainer->errors[which]);
}

/* The job's passing runs. With `pretend`, its other failures stand in for them up to their own causes. */
static PtMemory *recall_job(const GPtrArray *logs, const PtLabelledLog *log, bool pretend)
{
    PtMemory *memory = pt_memory_new();
    for (guint i = 0; i < logs->len; i++) {
        const PtLabelledLog *other = logs->pdata[i];
        if (other == log || !(other->passed || pretend) || !g_str_equal(other->job, log->job) ||
            !g_str_equal(other->set, log->set))
            continue;
        size_t count = other->lines->len;
        if (!other->passed)
            count = MIN(count, MAX(g_array_index(other->causes, PtLineRange, 0).first, SAFE_MARGIN) - SAFE_MARGIN);
        g_autoptr(PtSummary) summary = pt_summary_new();
        pt_passing_summarise(lines_of(other), count, summary);
        pt_memory_learn(memory, summary, PT_LESSON_PASSED);
    }
    return memory;
}

/* The log as a wrapper would see it, which ends with the failed step, or as a CI system whose marks we do not know. */
static GArray *disguise(const PtLabelledLog *log, bool wrapped, bool colourless)
{
    GArray *lines = g_array_sized_new(FALSE, FALSE, sizeof(PtLine), log->lines->len);
    uint64_t first_cause = g_array_index(log->causes, PtLineRange, 0).first;
    for (guint i = 0; i < log->lines->len; i++) {
        PtLine line = lines_of(log)[i];
        if (wrapped && line.flags & PT_LINE_VERDICT && line.number > first_cause)
            break;
        if (wrapped && line.flags & PT_LINE_RUNNER)
            continue;
        line.flags &= (uint16_t) ~(CI_MARKS | (colourless ? COLOURS : 0));
        g_array_append_val(lines, line);
    }
    return lines;
}

static void survey_log(size_t index, unsigned worker, void *data)
{
    Trainer *trainer = data;
    const PtLabelledLog *log = trainer->logs->pdata[index];
    g_autoptr(PtMemory) memory = recall_job(trainer->logs, log, false);
    trainer->surveys[index] = pt_survey_new(lines_of(log), log->lines->len, trainer->kinds[worker], memory);
}

static bool fit_linears(Trainer *trainer, GError **error)
{
    pt_parallel_for(trainer->threads, trainer->logs->len, survey_log, trainer);
    unsigned projects = 0;
    for (guint i = 0; i < trainer->logs->len; i++) {
        unsigned order = ((const PtLabelledLog *)trainer->logs->pdata[i])->order;
        for (unsigned none = INNER_FOLDS; trainer->folds->len <= order;)
            g_array_append_val(trainer->folds, none);
        if (fold_of(trainer, order) == INNER_FOLDS) {
            g_array_index(trainer->folds, unsigned, order) = projects++ % INNER_FOLDS;
            pt_line_rows_add_project(&trainer->lines, trainer->logs, trainer->surveys, order);
        }
    }
    if (projects < 2)
        return pt_fail(error, PT_ERROR_INPUT, "training needs labelled logs of at least two projects");
    pt_parallel_for(trainer->threads, LINEARS, fit_linear, trainer);
    for (size_t i = 0; i < LINEARS; i++) {
        if (trainer->errors[i]) {
            g_propagate_error(error, g_steal_pointer(&trainer->errors[i]));
            return false;
        }
    }
    return true;
}

static PtDataset *make_rows(const Trainer *trainer, const PtLabelledLog *log, PtSurvey *survey)
{
    pt_survey_score(survey, pt_classifier_linear(trainer->linears[fold_of(trainer, log->order)]));
    g_autoptr(GArray) candidates = pt_cause_shortlist(survey, NULL);
    if (!candidates->len)
        return NULL;
    PtDataset *rows = pt_dataset_new_take(pt_cause_features(survey, candidates), candidates->len, PT_CAUSE_FEATURES);
    float blamed = 0, total = 0;
    for (guint i = 0; i < candidates->len; i++) {
        const PtNote *note = &survey->notes[g_array_index(candidates, PtCandidate, i).note];
        rows->labels[i] = pt_labelled_log_blames(log, note->line->number);
        total += rows->weights[i] = rows->labels[i] ? 1 / ++blamed : 0;
    }
    for (guint i = 0; i < candidates->len; i++)
        rows->weights[i] = rows->labels[i] ? rows->weights[i] * BLAMED_WEIGHT / total : 1;
    return rows;
}

static void show_log(size_t showing, unsigned worker, void *data)
{
    Trainer *trainer = data;
    const PtLabelledLog *log = trainer->logs->pdata[showing / SHOWINGS];
    if (log->passed)
        return;
    if (showing % SHOWINGS == 0) {
        trainer->showings[showing] = make_rows(trainer, log, trainer->surveys[showing / SHOWINGS]);
        return;
    }
    PtRandom random = pt_random(trainer->seed, showing);
    uint64_t coins = pt_random_next(&random);
    g_autoptr(GArray) lines = disguise(log, coins & 1, coins & 2);
    g_autoptr(PtMemory) memory = coins & 4 ? recall_job(trainer->logs, log, true) : NULL;
    g_autoptr(PtSurvey) survey = pt_survey_new((const void *)lines->data, lines->len, trainer->kinds[worker], memory);
    trainer->showings[showing] = make_rows(trainer, log, survey);
}

static PtClassifier *fit_ranker(Trainer *trainer, GError **error)
{
    size_t count = (size_t)trainer->logs->len * SHOWINGS;
    g_autofree PtDataset **showings = trainer->showings = g_new0(PtDataset *, count);
    pt_parallel_for(trainer->threads, count, show_log, trainer);
    g_autoptr(PtDataset) rows = pt_dataset_new_dense(PT_CAUSE_FEATURES);
    for (size_t showing = 0; showing < count; showing++) {
        g_autoptr(PtDataset) part = showings[showing];
        for (size_t i = 0; part && i < part->n_rows; i++)
            pt_dataset_add(rows, pt_dataset_row(part, i), part->labels[i], part->weights[i]);
    }
    int8_t trends[PT_CAUSE_FEATURES];
    pt_cause_feature_trends(trends);
    PtFitOptions options = {
        .params = RANKER_PARAMS, .seed = trainer->seed, .threads = trainer->threads, .monotone = trends};
    return pt_classifier_fit(&pt_learner_boosting, rows, &options, error);
}

static Trainer start_training(const GPtrArray *logs, uint64_t seed, unsigned threads)
{
    Trainer trainer = {.logs = logs,
                       .seed = seed,
                       .threads = threads,
                       .kinds = g_new(PtKinds *, threads),
                       .surveys = g_new0(PtSurvey *, logs->len),
                       .folds = g_array_new(FALSE, FALSE, sizeof(unsigned)),
                       .lines = pt_line_rows_new()};
    for (unsigned worker = 0; worker < threads; worker++)
        trainer.kinds[worker] = pt_kinds_new();
    return trainer;
}

static void end_training(Trainer *trainer)
{
    for (unsigned worker = 0; worker < trainer->threads; worker++)
        pt_kinds_free(trainer->kinds[worker]);
    for (guint i = 0; i < trainer->logs->len; i++)
        pt_survey_free(trainer->surveys[i]);
    for (size_t i = 0; i < LINEARS; i++) {
        pt_classifier_free(trainer->linears[i]);
        g_clear_error(&trainer->errors[i]);
    }
    g_free(trainer->kinds);
    g_free(trainer->surveys);
    g_array_unref(trainer->folds);
    pt_line_rows_clear(&trainer->lines);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trainer, end_training)

PtCauseModel *pt_cause_model_fit(const GPtrArray *logs, uint64_t seed, unsigned threads, GError **error)
{
    g_auto(Trainer) trainer = start_training(logs, seed, pt_thread_count(threads));
    PtClassifier *ranker = fit_linears(&trainer, error) ? fit_ranker(&trainer, error) : NULL;
    if (!ranker)
        return NULL;
    PtCauseModel *model = pt_cause_model_new();
    model->text = g_steal_pointer(&trainer.linears[WHOLE_TEXT]);
    model->context = g_steal_pointer(&trainer.linears[WHOLE_CONTEXT]);
    model->ranker = ranker;
    return model;
}
