/* The charts of a page. Each is a plain description, drawn at once; fields left zero take a default. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    PT_UNIT_NUMBER,
    PT_UNIT_SHARE,    /* 0 to 1, shown in percent */
    PT_UNIT_DURATION, /* seconds */
    PT_UNIT_DATE      /* seconds since 1970 */
} PtUnit;

typedef struct {
    const char *label;
    PtUnit unit;
    double min, max; /* fitted to the data where they are equal */
} PtAxis;

typedef enum {
    PT_SERIES_LINE,
    PT_SERIES_STEPS,
    PT_SERIES_POINTS,
    PT_SERIES_BASELINE /* dashed and grey */
} PtSeriesStyle;

typedef struct {
    const char *name;
    PtSeriesStyle style;
    size_t count;             /* any number: points that fall on one spot are drawn once */
    const double *x;          /* NULL for 1, 2, 3… */
    const double *y;          /* NAN leaves a gap */
    const double *low, *high; /* a band, or NULL */
} PtSeries;

typedef struct {
    const char *title, *caption;
    PtAxis x, y;
    const PtSeries *series;
    size_t series_count;
} PtLineChart;

/* Horizontal bars, in the order given. */
typedef struct {
    const char *title, *caption;
    PtUnit unit;
    size_t count;
    const char *const *labels;
    const double *values;
    const double *low, *high; /* an interval, or NULL */
    const bool *muted;        /* bars drawn grey, such as baselines, or NULL */
} PtBarChart;

/* Bins the values itself, and leaves out NAN. */
typedef struct {
    const char *title, *caption;
    PtAxis x;
    const char *count_label; /* what is counted, such as "runs" */
    const double *values;
    size_t count;
} PtHistogramChart;

typedef struct {
    const char *title, *caption;
    size_t row_count, column_count;
    const char *const *row_labels, *const *column_labels;
    const double *values; /* row by row; negative ones take a second colour */
    double max;           /* the size of value that gets the full colour; 0 for the largest */
} PtHeatMap;

typedef struct {
    const char *label, *detail; /* the test or the prediction, and a second line or NULL */
    size_t yes, no;             /* the children's indexes, both above this node's; 0 for a leaf */
    double shade;               /* 0 to 1, such as the share of failures */
} PtTreeChartNode;

typedef struct {
    const char *title, *caption;
    const PtTreeChartNode *nodes; /* the root first */
    size_t count;
} PtTreeChart;
