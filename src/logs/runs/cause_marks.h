/* Lines of stored runs that developers marked as the right or a wrong cause. */
#pragma once

#include "logs/cause/lessons.h"
#include "logs/runs/run.h"

/* A project keeps its newest marks. */
#define PT_MOST_CAUSE_MARKS 2000

/* "right", "wrong" or "withdrawn". */
const char *pt_vote_name(PtVote vote);

/* Marks any line of the run's log that says something, or withdraws its mark. Reads the log. */
bool pt_cause_mark_set(PtStore *store, const PtRun *run, int64_t line, PtVote vote, GError **error);

/* The run's standing marks, by line: PtCauseMark values, whose texts the array owns. */
GArray *pt_cause_marks_list(PtStore *store, const PtRun *run, GError **error);

/* What the project's marks teach. `run_id` names the run that will be ranked, or is NULL. */
PtCauseLessons *pt_cause_lessons_load(PtStore *store, const char *project, const char *run_id, GError **error);

/* Of two words on one line the newer stays. `project` is NULL for all. */
bool pt_cause_marks_merge(PtStore *to, PtStore *from, const char *project, GError **error);

/* For a run that gets another id. */
bool pt_cause_marks_move(PtStore *store, const PtRun *run, const char *id, GError **error);
