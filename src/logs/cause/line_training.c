/* A project gives each of its lines once, and a large project weighs little more than a small one: what carries over
 * to new projects is what many agree on. */
#include "logs/cause/line_training.h"

#include "logs/cause/text_score.h"

enum {
    PLAIN_LINE_SAMPLING = 8
};

/* A project's innocent and blamed lines together weigh USUAL_WEIGHT[label] if it has a usual number of them. */
static const double USUAL_WEIGHT[2] = {400, 40};
#define LEVELLING 0.7

PtLineRows pt_line_rows_new(void)
{
    return (PtLineRows){pt_dataset_new_sparse(1U << PT_CAUSE_TERM_BITS),
                        pt_dataset_new_sparse(1U << PT_CAUSE_TERM_BITS), g_array_new(FALSE, FALSE, sizeof(unsigned))};
}

void pt_line_rows_clear(PtLineRows *rows)
{
    pt_dataset_free(rows->text);
    pt_dataset_free(rows->context);
    g_array_unref(rows->projects);
}

static void add_row(PtLineRows *rows, const PtSurvey *survey, size_t index, uint32_t label, float weight)
{
    uint32_t terms[PT_CAUSE_MAX_TERMS + PT_CONTEXT_TERMS];
    float values[G_N_ELEMENTS(terms)];
    size_t text_count = pt_cause_terms(survey->notes[index].line, terms);
    size_t count = text_count + pt_survey_context_terms(survey, index, terms + text_count);
    for (size_t i = 0; i < count; i++)
        values[i] = i < text_count ? pt_text_feature_value(text_count) : PT_CONTEXT_VALUE;
    pt_text_add_row(rows->text, terms, text_count, label, weight);
    pt_dataset_add(rows->context, (PtRow){values, terms, (uint32_t)count}, label, weight);
}

static bool is_sampled(const PtNote *note)
{
    return note->line->claims || note->kinds & (PT_KINDS_FAULT | PT_KIND(NUMBERED) | PT_KIND(LOCATED)) ||
           (note->line->signature >> 8) % PLAIN_LINE_SAMPLING == 0;
}

/* The first lines of a cause weigh most: they state it. */
static void add_log(PtLineRows *rows, const PtLabelledLog *log, const PtSurvey *survey, uint32_t label,
                    GHashTable *given)
{
    float depth = 0;
    for (size_t i = 0; i < survey->count; i++) {
        const PtNote *note = &survey->notes[i];
        bool blamed = pt_labelled_log_blames(log, note->line->number);
        depth = blamed ? depth + 1 : 0;
        if (blamed != label || !pt_note_may_be_key(note) || !(blamed || is_sampled(note)) ||
            !g_hash_table_add(given, (void *)&note->line->signature))
            continue;
        add_row(rows, survey, i, label, blamed ? 5 / (1 + depth) : 1);
        g_array_append_val(rows->projects, log->order);
    }
}

static void level(PtLineRows *rows, size_t first, uint32_t label)
{
    double total = 0;
    for (size_t row = first; row < rows->text->n_rows; row++)
        total += (double)rows->text->weights[row];
    for (size_t row = first; row < rows->text->n_rows; row++)
        rows->context->weights[row] = rows->text->weights[row] *= (float)pow(USUAL_WEIGHT[label] / total, LEVELLING);
}

void pt_line_rows_add_project(PtLineRows *rows, const GPtrArray *logs, PtSurvey *const *surveys, unsigned order)
{
    g_autoptr(GHashTable) given = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t label = 2; label-- > 0;) { /* blamed first, so that a line once blamed is never called innocent */
        size_t first = rows->text->n_rows;
        for (guint i = 0; i < logs->len; i++) {
            const PtLabelledLog *log = logs->pdata[i];
            if (log->order == order)
                add_log(rows, log, surveys[i], label, given);
        }
        level(rows, first, label);
    }
}
