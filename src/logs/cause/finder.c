/* excerpt (what to keep) -> survey (each line alone) -> shortlist and features -> places (ranked) -> describe. */
#include "logs/cause/finder.h"

#include "logs/cause/describe.h"
#include "logs/cause/excerpt.h"
#include "logs/cause/outcome.h"

enum {
    MET_SLOTS = 1 << 14
};

/* Suspicion is in log-odds. */
#define REPEAT_PENALTY 4.0f
#define USUAL_PENALTY 8.0f
#define VERDICT_SUSPICION 4.0f
#define MUTED_SUSPICION (-100.0f)

typedef struct {
    uint64_t signature;
    float suspicion;
} Met;

struct PtCauseFinder {
    PtCauseOptions options;
    PtMuteMatcher *muted;
    PtExcerpt *excerpt;
    Met *met; /* a cache by signature, made once the log outgrows the excerpt */
};

static float suspect(const PtLine *line, void *context)
{
    PtCauseFinder *finder = context;
    if (!finder->met)
        finder->met = g_new0(Met, MET_SLOTS);
    Met *met = &finder->met[line->signature % MET_SLOTS];
    if (met->signature == line->signature)
        return met->suspicion - REPEAT_PENALTY;
    met->signature = line->signature;
    if (line->flags & PT_LINE_VERDICT)
        met->suspicion = VERDICT_SUSPICION;
    else if (pt_mute_matches(finder->muted, line))
        met->suspicion = MUTED_SUSPICION;
    else
        met->suspicion = pt_cause_model_score_line(finder->options.model, line) -
                         USUAL_PENALTY * fmaxf(pt_passing_share(finder->options.memory, line), 0);
    return met->suspicion;
}

PtCauseFinder *pt_cause_finder_new(const PtCauseOptions *options, GError **error)
{
    PtMuteMatcher *muted = pt_mute_matcher_new(options->muted, error);
    if (!muted)
        return NULL;
    PtCauseFinder *finder = g_new0(PtCauseFinder, 1);
    finder->options = *options;
    finder->muted = muted;
    finder->excerpt = pt_excerpt_new(suspect, finder);
    return finder;
}

void pt_cause_finder_free(PtCauseFinder *finder)
{
    if (!finder)
        return;
    pt_mute_matcher_free(finder->muted);
    pt_excerpt_free(finder->excerpt);
    g_free(finder->met);
    g_free(finder);
}

void pt_cause_finder_feed(const PtLine *lines, size_t count, void *finder)
{
    pt_excerpt_add(((PtCauseFinder *)finder)->excerpt, lines, count);
}

PtCauses *pt_cause_finder_finish(PtCauseFinder *finder, const PtCauseLessons *lessons, size_t limit)
{
    const PtCauseModel *model = finder->options.model;
    g_autoptr(GArray) lines = pt_excerpt_lines(finder->excerpt);
    PtKinds *kinds = g_async_queue_try_pop(model->idle_kinds);
    if (!kinds)
        kinds = pt_kinds_new();
    g_autoptr(PtSurvey) survey = pt_survey_new((const void *)lines->data, lines->len, kinds, finder->options.memory);
    g_async_queue_push(model->idle_kinds, kinds);
    pt_survey_score(survey, pt_classifier_linear(model->context));
    g_autoptr(GArray) places = pt_cause_places(survey, model, finder->muted, lessons, limit);
    bool looks_fine =
        places->len && !finder->options.failed && !pt_survey_shows_failure(survey, (const void *)places->data);
    if (looks_fine)
        g_array_set_size(places, 0);
    PtCauses *causes = pt_causes_describe(survey, places);
    causes->withheld = looks_fine;
    return causes;
}
