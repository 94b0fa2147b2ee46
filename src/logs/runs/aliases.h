/* Other names of a job. An alias covers its matrix legs: if "A" is "B", then "A (leg)" is "B (leg)". */
#pragma once

#include "store/store.h"

/* In SQL: the column `job` names this job or one of its legs. As ranges, so that an index applies. */
#define PT_IS_JOB_OR_LEG(name)                                                                                         \
    "job >= " name " AND job < " name " || ' )' AND (job = " name " OR job >= " name " || ' (')"

/* The name under which the runs of `job` are kept. */
char *pt_alias_resolve(PtStore *store, const char *project, const char *job, GError **error);

/* What follows `job` in `name`: "" or a leg such as " (linux)". NULL if `name` is another job's. */
const char *pt_job_leg_of(const char *name, const char *job);

/* Also moves the runs and mutes of `alias` to `job`, and counts the runs. A run that both have is kept once. */
bool pt_alias_add(PtStore *store, const char *project, const char *alias, const char *job, int64_t *moved,
                  GError **error);

/* Runs that were moved stay. */
bool pt_alias_remove(PtStore *store, const char *project, const char *alias, GError **error);

/* Each alias, followed by its job. */
GStrv pt_aliases_list(PtStore *store, const char *project, GError **error);

/* Adds another store's aliases. Where the two disagree, that of `to` stays. */
bool pt_aliases_adopt(PtStore *to, PtStore *from, const char *project, GError **error);

/* Moves the runs and mutes that a merge brought under an alias. */
bool pt_aliases_apply(PtStore *store, const char *project, GError **error);
