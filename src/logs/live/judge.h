/* The live verdict on one run. `watch` and `logs replay` both feed it lines, and it raises at most one alert. */
#pragma once

#include "logs/line/line.h"
#include "logs/live/model.h"

#define PT_ALERT_LINES 3

/* A job's own model. It reads each line for which pt_judge_is_content holds, and gives the probability of failure. */
typedef struct {
    float (*read)(const PtLine *line, void *data); /* NULL for none */
    void *data;
    float threshold;
    bool alone; /* no other evidence raises the alert */
} PtSecondOpinion;

/* All are borrowed for the judge's life. */
typedef struct {
    const PtLiveModel *model; /* NULL only summarises the run */
    const PtMemory *memory;   /* NULL for a job with no history */
    const PtSummary *earlier; /* the run's earlier steps, joined, or NULL */
    double false_alarms;      /* the share of passing runs that may alert */
    const char *const *muted; /* NULL-terminated PCRE2 patterns of lines that are never evidence, or NULL */
    bool stored;              /* a stored log: its lines' timestamps are the clock */
    bool ticked;              /* with `stored`: pt_judge_tick is the clock after all */
    /* For training, or NULL: sees each state of the evidence that a model would be asked about. */
    void (*observe)(const float *features, uint64_t line, void *data);
    void *observe_data;
    PtSecondOpinion second;
} PtJudgeOptions;

typedef enum {
    PT_EVIDENCE_LINE,
    PT_EVIDENCE_SILENCE,
    PT_EVIDENCE_OVERRUN,
} PtEvidenceKind;

typedef struct {
    uint64_t number;    /* from 1, within this step */
    char text[400];     /* the line's start as it was fed: redact it and make it safe before showing it */
    const char *reason; /* static, such as "never seen in a passing run" */
} PtAlertLine;

typedef struct {
    PtEvidenceKind kind;
    uint64_t line;  /* the line, whole or unfinished, at which it was raised; for a silence, the last one before it */
    double seconds; /* into this step; NAN if there is no clock */
    double probability, threshold;
    double seconds_left;  /* what the job usually has left from here; NAN if unknown */
    double waited, usual; /* seconds: a silence and the longest usual one, or the run so far and its usual length */
    size_t line_count;
    PtAlertLine lines[PT_ALERT_LINES]; /* the evidence in log order; for a silence, the last line if it is known */
} PtAlert;

typedef struct PtJudge PtJudge;

/* Fails only on a bad pattern in `muted`. */
PtJudge *pt_judge_new(const PtJudgeOptions *options, GError **error);
void pt_judge_free(PtJudge *judge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtJudge, pt_judge_free)

/* These three return true on the one call that raises the alert. Go on feeding after it: the summary needs every
 * line. */

/* Tells which lines come next, so that their look-ups overlap. It changes no result. */
void pt_judge_prefetch(const PtJudge *judge, const PtLine *lines, size_t count);

/* Every line of the log in order, blank ones too; the judge counts them. */
bool pt_judge_line(PtJudge *judge, const PtLine *line);

/* The line that has no newline yet, when it has grown and output pauses. It is fed again, whole, when it ends. */
bool pt_judge_unfinished(PtJudge *judge, const PtLine *line);

/* Sets the clock, in seconds since this step began. Call it before each batch of lines, about once a second while
 * there are none, and at the end. */
bool pt_judge_tick(PtJudge *judge, double seconds);

/* Whether the job itself wrote the line, and it is neither blank nor muted. */
bool pt_judge_is_content(PtJudge *judge, const PtLine *line);

/* NULL until the alert is raised. */
const PtAlert *pt_judge_alert(const PtJudge *judge);

/* Whether it would have alerted without a second opinion, and at which line. */
bool pt_judge_first_opinion(const PtJudge *judge, uint64_t *line);

/* The probability that the run fails, on what it has shown so far. */
double pt_judge_probability(const PtJudge *judge);
double pt_judge_threshold(const PtJudge *judge);

/* This step so far, to store and to learn. */
const PtSummary *pt_judge_summary(const PtJudge *judge);
