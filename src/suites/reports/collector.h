/* Takes the cases that a format's reader finds: names them, joins retries, redacts and counts. */
#pragma once

#include "base/table/interner.h"
#include "suites/reports/input.h"
#include "suites/reports/report.h"

typedef struct {
    PtSlice owner; /* the class, package or file that `name` is within */
    PtSlice name, file, message;
    double seconds; /* NAN if unknown */
    PtRan outcome;
    unsigned retries;
    /* In formats that list each attempt: equal and not 0 for cases that may be attempts of one test. */
    uint32_t scope;
    bool is_no_test; /* a failure outside any test, such as a file that does not compile: stored, but not counted */
} PtCase;

typedef struct {
    PtReport *report;
    PtInput *input;
    const PtReportOptions *options;
    PtInterner names;
    GArray *latest;       /* per test: the scope and outcome of its latest case */
    GString *name, *file; /* scratch */
    GString *unchecked;   /* the names from `checked` on, which are searched for secrets in bulk */
    size_t checked;
    GString *file_source; /* what `last_file` was made from; neighbours mostly share it */
    const char *last_file;
    bool mended;
    GArray *held; /* of PtCase */
    GStringChunk *held_text;
} PtCollector;

PtCollector pt_collector(PtReport *report, PtInput *input, const PtReportOptions *options);
void pt_collector_add(PtCollector *collector, const PtCase *found);
/* Adds what is held, and completes the report. It must be called. */
void pt_collector_finish(PtCollector *collector);

/* For formats that tell more of a case later: keeps a copy in `held` until it is released. */
PtCase *pt_collector_hold(PtCollector *collector, const PtCase *found);
PtSlice pt_collector_hold_text(PtCollector *collector, PtSlice text);
void pt_collector_release(PtCollector *collector);

static inline PtCase *pt_collector_held(const PtCollector *collector, size_t index)
{
    return &g_array_index(collector->held, PtCase, index);
}

void pt_collector_warn(PtCollector *collector, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The earliest ISO 8601 time given is the report's start. */
void pt_collector_note_time(PtCollector *collector, PtSlice time);

/* "0.5", "1,234.5", "0,5", "500ms" or "00:00:00.5"; NAN for anything else. */
double pt_report_seconds(PtSlice text);
