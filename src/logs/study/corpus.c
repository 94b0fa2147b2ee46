#include "logs/study/corpus.h"

#include "base/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_BYTES (2UL << 30)

typedef struct {
    GArray *loaded;
    guint current;
    size_t bytes;
} Loading;

static void clear_run(void *data)
{
    PtStudyRun *run = data;
    g_array_unref(run->lines);
    g_string_free(run->bytes, TRUE);
}

static void keep_line(const PtReplayRun *replayed, const PtLine *line, double seconds, void *data)
{
    Loading *loading = data;
    PtStudyRun *runs = (PtStudyRun *)loading->loaded->data;
    while (loading->current < loading->loaded->len && runs[loading->current].replayed < replayed)
        loading->current++;
    if (loading->current == loading->loaded->len || runs[loading->current].replayed != replayed ||
        loading->bytes > MAX_BYTES)
        return;
    PtStudyRun *run = &runs[loading->current];
    uint16_t raw = (uint16_t)MIN(line->raw_length, PT_LINE_MAX_BYTES), text = (uint16_t)line->text_length;
    bool shared = text <= raw && memcmp(line->raw + raw - text, line->text, text) == 0;
    PtStudyLine kept = {line->signature,
                        (uint32_t)run->bytes->len,
                        (uint16_t)(shared ? raw : raw + text),
                        raw,
                        text,
                        {(float)line->number, (float)seconds}};
    g_string_append_len(run->bytes, line->raw, raw);
    if (!shared)
        g_string_append_len(run->bytes, line->text, text);
    g_array_append_val(run->lines, kept);
    loading->bytes += kept.size + sizeof kept;
}

GArray *pt_study_runs_load(GArray *runs, size_t last, bool branches, const PtReplayOptions *options, GError **error)
{
    g_autoptr(GArray) loaded = g_array_new(FALSE, FALSE, sizeof(PtStudyRun));
    g_array_set_clear_func(loaded, clear_run);
    for (guint i = 0; i < runs->len; i++) {
        PtReplayRun *replayed = &g_array_index(runs, PtReplayRun, i);
        if (!pt_outcome_teaches(replayed->outcome) || (replayed->branch && !branches))
            continue;
        PtStudyRun run = {replayed, replayed->outcome == PT_OUTCOME_FAIL,
                          .lines = g_array_new(FALSE, FALSE, sizeof(PtStudyLine)), .bytes = g_string_new(NULL)};
        g_array_append_val(loaded, run);
    }
    if (loaded->len > last)
        g_array_remove_range(loaded, 0, loaded->len - (guint)last);

    Loading loading = {loaded, 0, 0};
    PtReplayOptions keeping = *options;
    keeping.on_content = keep_line;
    keeping.content_data = &loading;
    if (!pt_replay_logs(runs, &keeping, error))
        return NULL;
    if (loading.bytes > MAX_BYTES) {
        pt_error_set(error, PT_ERROR_LIMIT, "the logs of %u runs take more than 2 GB; use fewer runs", loaded->len);
        return NULL;
    }
    for (guint i = 0; i < loaded->len; i++) {
        PtStudyRun *run = &g_array_index(loaded, PtStudyRun, i);
        run->length[PT_BY_LINES] = (double)run->replayed->lines;
        run->length[PT_BY_SECONDS] = run->replayed->seconds;
    }
    return g_steal_pointer(&loaded);
}

PtLine pt_study_line(const PtStudyRun *run, size_t index)
{
    const PtStudyLine *kept = pt_study_place(run, index);
    const char *raw = run->bytes->str + kept->start;
    return (PtLine){.signature = kept->signature,
                    .raw = raw,
                    .raw_length = kept->raw_length,
                    .text = raw + kept->size - kept->text_length,
                    .text_length = kept->text_length};
}

size_t pt_study_failures(PtStudyRuns runs)
{
    size_t count = 0;
    for (size_t i = 0; i < runs.count; i++)
        count += runs.items[i].failed;
    return count;
}

PtCheckpoints pt_checkpoints_of(PtStudyRuns runs)
{
    PtCheckpoints checkpoints;
    g_autofree double *lengths = g_new(double, runs.count + 1);
    for (int measure = 0; measure < PT_MEASURES; measure++) {
        size_t count = 0;
        for (size_t i = 0; i < runs.count; i++)
            if (!runs.items[i].failed && !isnan(runs.items[i].length[measure]))
                lengths[count++] = runs.items[i].length[measure];
        qsort(lengths, count, sizeof *lengths, pt_compare_doubles);
        for (int k = 0; k < PT_CHECKPOINTS; k++) {
            double at = count ? lengths[count / 2] * (k + 0.5) / PT_CHECKPOINTS : NAN;
            checkpoints.at[measure][k] = measure == PT_BY_LINES ? ceil(at) : at;
        }
    }
    return checkpoints;
}
