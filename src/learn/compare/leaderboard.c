#include "learn/compare/leaderboard.h"

enum {
    FOLD_LINES = 4
};

static PtInterval difference(const PtComparison *comparison, const PtEntry *entry, const PtEntry *other)
{
    return pt_paired_interval(entry->by_fold, other->by_fold, comparison->folds->count,
                              pt_folds_test_over_train(comparison->folds));
}

static const PtEntry *find_baseline(const GPtrArray *entries)
{
    PtEntry *const *entry = (PtEntry *const *)entries->pdata;
    while ((*entry)->learner)
        entry++;
    return *entry;
}

static GPtrArray *best_of_each(const GPtrArray *entries)
{
    GPtrArray *best = g_ptr_array_new();
    for (unsigned i = 0; i < entries->len; i++) {
        const PtEntry *entry = entries->pdata[i];
        bool seen = false;
        for (unsigned j = 0; j < best->len && !seen; j++) {
            const PtEntry *better = best->pdata[j];
            seen = better->learner == entry->learner && better->resampler == entry->resampler &&
                   better->transfer == entry->transfer;
        }
        if (!seen)
            g_ptr_array_add(best, entries->pdata[i]);
    }
    return best;
}

/* A page has room for the ranking's metric alone. */
static void write_table(const PtComparison *comparison, const GPtrArray *shown, bool all_metrics, PtOutput *output)
{
    bool transfers = comparison->sources && comparison->sources->len > 0;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_strv_builder_add(names, "rank");
    if (transfers)
        g_strv_builder_add(names, "transfer");
    g_strv_builder_add_many(names, "learner", "resample", NULL);
    for (PtScoreKind kind = 0; kind < PT_SCORE_COUNT; kind++)
        if (all_metrics || kind == comparison->metric)
            g_strv_builder_add(names, all_metrics ? pt_score_name(kind) : pt_score_title(kind));
    g_strv_builder_add_many(names, "gap", "gap_low", "gap_high", "verdict", "params", NULL);
    g_auto(GStrv) columns = g_strv_builder_end(names);
    pt_output_table(output, "leaderboard", (const char *const *)columns);
    for (unsigned i = 0; i < shown->len; i++) {
        const PtEntry *entry = shown->pdata[i];
        PtInterval gap = i ? difference(comparison, shown->pdata[0], entry) : (PtInterval){NAN, NAN, NAN};
        pt_output_int(output, i + 1);
        if (transfers)
            pt_output_text(output, entry->transfer ? entry->transfer->name : "none");
        pt_output_text(output, entry->learner ? entry->learner->name : "baseline");
        pt_output_text(output, entry->resampler ? entry->resampler->name : NULL);
        for (PtScoreKind kind = 0; kind < PT_SCORE_COUNT; kind++)
            if (all_metrics || kind == comparison->metric)
                pt_output_number(output, entry->means.of[kind], 3);
        pt_output_number(output, gap.estimate, 3);
        pt_output_number(output, isfinite(gap.low) ? gap.low : NAN, 3);
        pt_output_number(output, isfinite(gap.high) ? gap.high : NAN, 3);
        pt_output_text(output, i == 0 ? "best" : gap.low > 0 ? "worse" : "unclear");
        pt_output_text(output, entry->params);
    }
}

void pt_leaderboard_write(const PtComparison *comparison, const GPtrArray *entries, bool brief, PtOutput *output)
{
    g_autoptr(GPtrArray) best = best_of_each(entries);
    write_table(comparison, brief ? best : entries, true, output);
}

static char *train_options(const PtEntry *entry)
{
    g_autofree char *params = *entry->params ? g_strdup_printf(" --param '%s'", entry->params) : g_strdup("");
    g_autofree char *transfer =
        entry->transfer ? g_strdup_printf("--transfer %s ", entry->transfer->name) : g_strdup("");
    return g_strdup_printf("%s--learner %s --resample %s%s", transfer, entry->learner->name, entry->resampler->name,
                           params);
}

static bool beats_baseline(const PtComparison *comparison, const GPtrArray *entries)
{
    return difference(comparison, pt_comparison_winner(entries), find_baseline(entries)).low > 0;
}

#define GAP_NOTE "The gap is how far the %s lies below the first row's, with a 95%% interval over paired folds."
#define CHANCE_NOTE "The best of many trials scores a little high by chance; evaluate it on newer rows."

void pt_leaderboard_write_summary(const PtComparison *comparison, const GPtrArray *entries, const char *split,
                                  PtOutput *output)
{
    g_autofree char *options = train_options(pt_comparison_winner(entries));
    pt_output_text(pt_output_field(output, "metric"), pt_score_name(comparison->metric));
    pt_output_text(pt_output_field(output, "split"), split);
    pt_output_int(pt_output_field(output, "folds"), comparison->folds->count);
    pt_output_int(pt_output_field(output, "trials"), entries->len - 1);
    pt_output_bool(pt_output_field(output, "beats_baseline"), beats_baseline(comparison, entries));
    pt_output_text(pt_output_field(output, "train_with"), options);
    pt_output_note(output, GAP_NOTE, pt_score_title(comparison->metric));
    pt_output_note(output, CHANCE_NOTE);
}

static char *entry_name(const PtEntry *entry)
{
    GString *name = g_string_new(entry->learner ? entry->learner->name : "baseline");
    if (entry->transfer)
        g_string_append_printf(name, " + %s", entry->transfer->name);
    if (entry->learner && entry->resampler != &pt_resampler_none)
        g_string_append_printf(name, " + %s", entry->resampler->name);
    return g_string_free(name, FALSE);
}

static void draw_bars(const PtComparison *comparison, const GPtrArray *best, const char *const *names, PtPage *page)
{
    size_t count = best->len;
    g_autofree double *numbers = g_new(double, 4 * count);
    double *scores = numbers, *gaps = numbers + count, *low = gaps + count, *high = low + count;
    g_autofree bool *muted = g_new(bool, count);
    for (size_t i = 0; i < count; i++) {
        const PtEntry *entry = best->pdata[i];
        PtInterval gap = difference(comparison, best->pdata[0], entry);
        scores[i] = entry->means.of[comparison->metric];
        gaps[i] = gap.estimate;
        low[i] = gap.low;
        high[i] = gap.high;
        muted[i] = !entry->learner;
    }
    g_autofree char *title = g_strdup_printf("Mean %s", pt_score_title(comparison->metric));
    pt_page_bars(page, &(PtBarChart){title, "Each candidate's best trial. The baseline says the commonest class.",
                                     .count = count, .labels = names, .values = scores, .muted = muted});
    if (comparison->folds->count < 2)
        return;
    pt_page_bars(page, &(PtBarChart){"Gap to the best", "A gap is real where its 95% interval lies above 0.",
                                     .count = count - 1, .labels = names + 1, .values = gaps + 1, .low = low + 1,
                                     .high = high + 1, .muted = muted + 1});
}

static void draw_folds(const PtComparison *comparison, const GPtrArray *best, const char *const *names, PtPage *page)
{
    PtSeries series[FOLD_LINES];
    size_t count = MIN(best->len, FOLD_LINES);
    for (size_t i = 0; i < count; i++) {
        const PtEntry *entry = best->pdata[i];
        series[i] = (PtSeries){names[i], entry->learner ? PT_SERIES_LINE : PT_SERIES_BASELINE, comparison->folds->count,
                               .y = entry->by_fold};
    }
    pt_page_lines(page, &(PtLineChart){"The leaders, fold by fold", .x = {.label = "fold"},
                                       .y = {.label = pt_score_title(comparison->metric)}, .series = series,
                                       .series_count = count});
}

static void draw_search(const PtComparison *comparison, const GPtrArray *entries, PtPage *page)
{
    size_t count = entries->len - 1;
    g_autofree double *scores = g_new0(double, count);
    g_autofree double *records = g_new(double, count);
    for (size_t i = 0; i < entries->len; i++) {
        const PtEntry *entry = entries->pdata[i];
        if (entry->learner)
            scores[entry->trial - 1] = entry->means.of[comparison->metric];
    }
    for (size_t i = 0; i < count; i++)
        records[i] = i ? fmax(scores[i], records[i - 1]) : scores[i];
    PtSeries series[] = {{"best so far", PT_SERIES_STEPS, count, .y = records},
                         {"trial", PT_SERIES_POINTS, count, .y = scores}};
    pt_page_lines(page, &(PtLineChart){"The search", CHANCE_NOTE, .x = {.label = "trial"},
                                       .y = {.label = pt_score_title(comparison->metric)}, .series = series,
                                       .series_count = 2});
}

PtPage *pt_leaderboard_page(const PtComparison *comparison, const GPtrArray *entries, const char *split)
{
    const PtExamples *examples = comparison->examples;
    g_autofree char *file = g_path_get_basename(examples->table->name);
    g_autofree char *subtitle = g_strdup_printf("%s in %s: %zu rows, %u folds, %s split", examples->label->name, file,
                                                examples->n_rows, comparison->folds->count, split);
    PtPage *page = pt_page_new("Model comparison", subtitle);
    const PtEntry *winner = pt_comparison_winner(entries);
    g_autofree char *name = entry_name(winner), *options = train_options(winner);
    g_autofree char *score = g_strdup_printf("%.3f", winner->means.of[comparison->metric]);
    g_autofree char *baseline = g_strdup_printf("baseline %.3f", find_baseline(entries)->means.of[comparison->metric]);
    pt_page_tile(page, "Winner", name, NULL);
    pt_page_tile(page, pt_score_title(comparison->metric), score, baseline);
    pt_page_tile(page, "Beats the baseline", beats_baseline(comparison, entries) ? "yes" : "not shown", NULL);
    pt_page_text(page, "To train the winner, give portent model train these options:");
    pt_page_code(page, options);

    g_autoptr(GPtrArray) best = best_of_each(entries);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < best->len; i++)
        g_ptr_array_add(names, entry_name(best->pdata[i]));
    draw_bars(comparison, best, (const char *const *)names->pdata, page);
    draw_folds(comparison, best, (const char *const *)names->pdata, page);
    draw_search(comparison, entries, page);
    write_table(comparison, entries, false, pt_page_output(page));
    pt_page_text(page, GAP_NOTE, pt_score_title(comparison->metric));
    return page;
}
