/* What the commands that search for a job's own model share. */
#pragma once

#include "cli/command.h"
#include "logs/live/replay_input.h"
#include "logs/study/study.h"

#define PT_STUDY_TEXT(name_, value, help_, fallback_)                                                                  \
    {                                                                                                                  \
        .name = (name_), .kind = PT_OPTION_TEXT, .value_name = (value), .help = (help_), .fallback = (fallback_)       \
    }

/* The arguments are the defaults, as text. */
#define PT_STUDY_OPTIONS(classifiers, tokenizers, trials)                                                              \
    PT_STUDY_TEXT("job", "NAME", "The job whose runs to learn from", NULL),                                            \
        PT_STUDY_TEXT("classifiers", "LIST", "Some of forest, boosting, logistic, cnn, lstm", classifiers),            \
        PT_STUDY_TEXT("tokenizer", "LIST", "Some of word, line, bpe, character", tokenizers),                          \
        PT_STUDY_TEXT("timestamps", "LIST", "Some of removed, kept", NULL),                                            \
        PT_STUDY_TEXT("framing", "LIST", "Some of lines, whole-log, each-row, log-time", NULL),                        \
        PT_STUDY_TEXT("balance", "LIST", "Some of all, 70/30, equal", NULL),                                           \
        PT_STUDY_TEXT("every", "LIST", "Predict on every Nth line", NULL),                                             \
        PT_STUDY_TEXT("params", "TEXT", "Classifiers' settings, such as 'forest.trees=50|100'", NULL),                 \
        {"ranks", PT_OPTION_FILE, "FILE", .help = "A tiktoken rank file for bpe, in place of ranks from the logs"},    \
        {"search", PT_OPTION_TEXT, "METHOD", "How to pick trials", "random", .choices = "grid|random|frugal"},         \
        {"trials", PT_OPTION_INTEGER, "N", "The most models to try", .fallback = (trials)},                            \
        {"last", PT_OPTION_INTEGER, "N", "Use the job's latest N runs", .fallback = G_STRINGIFY(PT_STUDY_LAST_RUNS)},  \
    {                                                                                                                  \
        "false-alarms", PT_OPTION_TEXT, "SHARE", "The share of passing runs that may raise an alert", "1%",            \
            .setting = true                                                                                            \
    }

/* The runs that a call names: those of its RUNS.csv, or else the stored ones. */
typedef struct {
    PtReplayOptions options;
    PtLiveModel *model;
    PtStore *store; /* NULL with a RUNS.csv */
    PtReplayInput *input;
} PtPastRuns;

/* Reads --job, --model, --false-alarms and --threads. */
PtPastRuns *pt_call_past_runs(PtCall *call, PtStoreMode mode, GError **error);
void pt_past_runs_free(PtPastRuns *past);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtPastRuns, pt_past_runs_free)

typedef struct {
    PtStudyOptions options;
    PtPastRuns *past;
    const char *job;
    GArray *runs; /* PtStudyRun */
} PtStudyCall;

/* Reads PT_STUDY_OPTIONS, and loads the job's runs: to update the store, only the default branch's. */
PtStudyCall *pt_call_study(PtCall *call, PtStoreMode mode, GError **error);
void pt_study_call_free(PtStudyCall *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtStudyCall, pt_study_call_free)

void pt_cli_warn_of_skipped(const PtStudy *study);
