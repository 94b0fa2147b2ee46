/* The inside of a reader, which the loader shares. Private to base/table. */
#pragma once

#include "base/table/spelling.h"

#include "base/table/names.h"

struct PtTableReader {
    PtTableLayout layout;
    PtTableOptions options;
    PtTableCursor cursor;
    PtSpelling *spelling;
    PtNameIndex *index;
    GString *identifier; /* the last that had to be mended */
};

/* Adds the remedy to the error of a bad row, and passes it on. */
void pt_table_refuse_bad_row(GError **error, GError *fault);
