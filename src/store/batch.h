/* What a batch holds, private to src/store. */
#pragma once

#include "store/store.h"

typedef struct {
    const char *sql;
    PtSqlValue *values;
    int64_t changes;
} PtBatched;

struct PtBatch {
    GArray *statements; /* of PtBatched */
    size_t bytes;       /* roughly what they hold */
};
