/* Asks for many keys in one query, since a database on the network takes its time by the query. */
#pragma once

#include "store/store.h"

#define PT_ANY_OF_COUNT 48

/* As in "WHERE project = ?1 AND number" PT_ANY_OF. */
#define PT_ANY_OF                                                                                                      \
    " IN (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20, ?21, ?22, ?23, ?24, " \
    "?25, ?26, ?27, ?28, ?29, ?30, ?31, ?32, ?33, ?34, ?35, ?36, ?37, ?38, ?39, ?40, ?41, ?42, ?43, ?44, ?45, ?46, "   \
    "?47, ?48, ?49)"

typedef struct {
    PtSqlValue values[PT_ANY_OF_COUNT + 2];
} PtAnyOf;

/* The parameters for the first PT_ANY_OF_COUNT keys. `count` is at least 1. */
static inline PtAnyOf pt_any_of(const char *project, const uint32_t *keys, size_t count)
{
    PtAnyOf any = {{PT_TEXT(project)}};
    for (size_t i = 0; i < PT_ANY_OF_COUNT; i++)
        any.values[i + 1] = PT_INT(keys[MIN(i, count - 1)]);
    return any;
}
