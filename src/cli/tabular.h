/* Options and steps that the `model` commands share. */
#pragma once

#include "base/page/page.h"
#include "cli/command.h"
#include "learn/tabular/pipeline.h"

/* For a command that applies a model. pt_call_examples_for reads it. */
#define PT_WHERE_OPTION                                                                                                \
    PT_OPTION("where", PT_OPTION_LIST, "TEST", "Use only rows that pass, such as 'size>=10' or 'os=linux|mac'")

/* For a command that learns from a table. pt_call_table_rules reads them. */
#define PT_TABLE_RULE_OPTIONS                                                                                          \
    PT_OPTION("label", PT_OPTION_TEXT, "COLUMN", "The column to predict"),                                             \
        PT_OPTION("positive", PT_OPTION_LIST, "VALUE", "The label to look for, against all others"),                   \
        PT_OPTION("time", PT_OPTION_TEXT, "COLUMN", "The column that puts the rows in time order"), PT_WHERE_OPTION,   \
        PT_OPTION("derive", PT_OPTION_LIST, "NAME=COLUMN:PATTERN", "Make a column from a pattern in another"),         \
        PT_OPTION("features", PT_OPTION_LIST, "COLUMNS", "Learn from these columns only"),                             \
        PT_OPTION("ignore", PT_OPTION_LIST, "COLUMNS", "Leave these columns out"),                                     \
        PT_OPTION("keep", PT_OPTION_LIST, "COLUMNS", "Use these even if they look like identifiers or leaks"),         \
        PT_OPTION("text", PT_OPTION_LIST, "COLUMNS", "Read these as free text"),                                       \
        PT_OPTION("category", PT_OPTION_LIST, "COLUMNS", "Read these as categories"),                                  \
        PT_OPTION("ordinal", PT_OPTION_LIST, "COLUMN=LOW,…,HIGH", "Read a column as categories in this order"),        \
    {                                                                                                                  \
        .name = "missing", .kind = PT_OPTION_TEXT, .value_name = "WAY", .help = "What to do about missing values",     \
        .fallback = "native", .choices = "native|drop|impute|mark"                                                     \
    }

#define PT_SOURCE_OPTION PT_OPTION("source", PT_OPTION_LIST, "TABLE", "Also learn from this table of a like project")

/* The command also takes PT_TAKES_TABLE and PT_TAKES_THREADS. `rules` borrows from `call`. */
bool pt_call_table_rules(const PtCall *call, PtTableRules *rules, GError **error);

/* Loads the table at `path` for a command that needs --label, and warns of rows that have none. */
PtExamples *pt_cli_load_examples(const char *path, const PtTableRules *rules, GError **error);

/* Loads each --source for that table, with the same warning. Gives an empty array for none. */
GPtrArray *pt_call_sources(const PtCall *call, const PtExamples *target, GError **error);

/* Loads the table at `path` for a model, as pt_pipeline_read does. */
PtExamples *pt_call_examples_for(const PtCall *call, const PtPipeline *pipeline, const char *path, bool labelled,
                                 GError **error);

/* Fits on all rows behind a progress bar, warns of what was left out, and saves the model at `path`. */
PtPipeline *pt_cli_train(const PtExamples *examples, PtRecipe recipe, const char *path, GError **error);

/* Prints a result and, with --html, writes it as a page too. `write` gets the page, or NULL when it prints. */
typedef void (*PtResultWriter)(const void *result, PtOutput *out, PtPage *page);
bool pt_call_report(const PtCall *call, const char *title, PtResultWriter write, const void *result, GError **error);
