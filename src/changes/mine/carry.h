/* Line origins, carried forward from each version of a file to the next. */
#pragma once

#include "changes/mine/mined.h"

/* Lines from the end of the run before up to `end`. A commit is PT_NO_INDEX where it is not known. */
typedef struct {
    uint32_t end;
    uint32_t origin;  /* wrote them as they are */
    uint32_t creator; /* first wrote a line in their place */
} PtOriginRun;

#define PT_CARRIER_BUDGET ((size_t)128 << 20)

typedef struct PtCarrier PtCarrier;

/* Versions that have a successor are kept within PT_CARRIER_BUDGET, and worked out again if a branch needs them. */
PtCarrier *pt_carrier_new(const PtMined *mined);
void pt_carrier_free(PtCarrier *carrier);

/* Lends the runs of the version that `change` made, until the next call. The last run has no end. */
const GArray *pt_carrier_origins(PtCarrier *carrier, uint32_t change);

const PtOriginRun *pt_origin_of_line(const GArray *runs, uint32_t line);
