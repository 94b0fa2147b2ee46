/* The rows that the cause model's two linear parts learn from. */
#pragma once

#include "logs/cause/corpus.h"
#include "logs/cause/survey.h"

typedef struct {
    PtDataset *text;    /* text_score.h's terms */
    PtDataset *context; /* the same rows with survey.h's context terms too */
    GArray *projects;   /* unsigned, per row */
} PtLineRows;

PtLineRows pt_line_rows_new(void);
void pt_line_rows_clear(PtLineRows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PtLineRows, pt_line_rows_clear)

/* Adds the lines of those `logs` (PtLabelledLog pointers, each with its survey) that are of the project `order`. */
void pt_line_rows_add_project(PtLineRows *rows, const GPtrArray *logs, PtSurvey *const *surveys, unsigned order);
