/* The logs of a data folder that the cause model learns from: every DATA/logs/SET with a causes.csv. */
#pragma once

#include "base/error.h"
#include "logs/line/line.h"

typedef struct {
    uint64_t first, last;
} PtLineRange;

typedef struct {
    char *set, *job, *path;
    char *project;  /* the repository, which several jobs and sets may share */
    unsigned order; /* of the project, among all in the folder */
    bool passed;
    GArray *causes; /* PtLineRange, in order; empty for a passing run */
    GArray *lines;  /* PtLine */
    GStringChunk *text;
} PtLabelledLog;

/* PtLabelledLog pointers; a job's logs are next to each other. */
GPtrArray *pt_cause_corpus_load(const char *folder, GError **error);

bool pt_labelled_log_blames(const PtLabelledLog *log, uint64_t line);
