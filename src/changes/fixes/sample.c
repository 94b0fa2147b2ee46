#include "changes/fixes/sample.h"

#include "base/numbers.h"
#include "base/slice.h"
#include "learn/random.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    STRATA = 5
};

static size_t stratum_of(const PtCommit *commit)
{
    return MIN((size_t)(commit->fix_probability * STRATA), STRATA - 1);
}

GArray *pt_fix_sample_draw(const PtMined *mined, size_t size, uint64_t seed)
{
    size_t sizes[STRATA] = {0};
    size_t total = 0;
    for (uint32_t i = 0; i < mined->n_commits; i++)
        if (pt_commit_is_plain(&mined->commits[i])) {
            sizes[stratum_of(&mined->commits[i])]++;
            total++;
        }
    size_t wanted[STRATA] = {0};
    for (size_t left = MIN(size, total), stratum = 0; left > 0; stratum = (stratum + 1) % STRATA)
        if (wanted[stratum] < sizes[stratum]) {
            wanted[stratum]++;
            left--;
        }
    /* Systematic sampling: each commit earns its stratum `wanted`, and is taken when that adds up to `sizes`. */
    PtRandom random = pt_random(seed, 0);
    size_t earned[STRATA];
    for (size_t stratum = 0; stratum < STRATA; stratum++)
        earned[stratum] = pt_random_below(&random, (uint32_t)sizes[stratum]);
    GArray *sample = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < mined->n_commits; i++) {
        if (!pt_commit_is_plain(&mined->commits[i]))
            continue;
        size_t stratum = stratum_of(&mined->commits[i]);
        earned[stratum] += wanted[stratum];
        if (earned[stratum] >= sizes[stratum]) {
            earned[stratum] -= sizes[stratum];
            g_array_append_val(sample, i);
        }
    }
    return sample;
}

static void read_from(void *descriptor)
{
    dup2(*(int *)descriptor, STDIN_FILENO);
}

/* The input is a file in memory, so that a command that does not read it holds nothing up. */
static char *ask(const char *command, const char *message, GError **error)
{
    const char *const words[] = {"/bin/sh", "-c", command, NULL};
    char *answer = NULL;
    int status = 0;
    ssize_t length = (ssize_t)strlen(message);
    int input = memfd_create("message", MFD_CLOEXEC);
    if (pwrite(input, message, (size_t)length, 0) != length)
        pt_error_set_errno(error, "cannot pass the message on");
    else if (!g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_DEFAULT, read_from, &input, &answer, NULL, &status,
                           error) ||
             !g_spawn_check_wait_status(status, error))
        g_clear_pointer(&answer, g_free);
    close(input);
    return answer;
}

bool pt_fix_draft(const char *command, const char *message, double *probability, GError **error)
{
    g_autofree char *answer = ask(command, message, error);
    if (!answer)
        return false;
    PtSlice rest = {answer, answer + strlen(answer)};
    pt_slice_skip(&rest, " \t\r\n\"'*`");
    PtSlice word = pt_slice_take_run(&rest, G_ASCII_GRAPH);
    pt_slice_trim(&word, ".,:;!\"'*`");
    bool yes;
    if (pt_boolean_parse(word.at, pt_slice_length(word), &yes))
        *probability = yes;
    else if (!pt_number_parse_plain(word.at, pt_slice_length(word), '.', probability) || *probability < 0 ||
             *probability > 1)
        return pt_fail(error, PT_ERROR_INPUT, "its answer must start with yes, no or a probability, not \"%.*s\"",
                       (int)MIN(pt_slice_length(word), 40), word.at);
    return true;
}
