/* Finds a repository's CI systems and test runners, and the lines that add Portent to them. */
#pragma once

#include "base/error.h"

#define PT_CI_NAMES "github|gitlab|jenkins|zuul|other"

typedef struct {
    const char *name;
    const char *command; /* runs the tests and writes a report */
    const char *reports; /* where, as a shell pattern */
    const char *needs;   /* what the report takes; may be NULL */
} PtTestSetup;

typedef struct {
    const char *system; /* one of PT_CI_NAMES */
    char *file;         /* where the lines go, from the top of the repository */
    const char *advice;
    char *lines;
} PtRecipeLines;

/* The test runners whose files lie at `top`, as PtTestSetup pointers; the likeliest comes first. */
GPtrArray *pt_adoption_find_runners(const char *top);

/* PtRecipeLines pointers for `system` or, with NULL, for each one found at `top`. `runner` may be NULL. `recipes` says
 * where the Action and the template are: a folder of the repository, OWNER/REPOSITORY/FOLDER@REF, or NULL. */
GPtrArray *pt_adoption_write(const char *top, const char *system, const PtTestSetup *runner, const char *recipes);
