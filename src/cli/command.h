/* The command table. src/cli/commands/NAME.c defines `const PtCommand pt_command_NAME`; the build lists it. */
#pragma once

#include "base/context.h"
#include "base/error.h"
#include "base/output.h"
#include "base/table/reader.h"

typedef enum {
    PT_OPTION_FLAG,
    PT_OPTION_TEXT,
    PT_OPTION_FILE,    /* text that shells complete as a path */
    PT_OPTION_LIST,    /* text that may be repeated */
    PT_OPTION_INTEGER, /* a whole number, not negative */
} PtOptionKind;

typedef struct {
    const char *name; /* without dashes; NULL ends a list */
    PtOptionKind kind;
    const char *value_name; /* such as "FILE"; NULL for a flag */
    const char *help;
    const char *fallback; /* the default, as a user would type it, or NULL */
    char letter;          /* the short form, or 0 */
    bool setting;         /* also read from PORTENT_NAME, then portent.ini */
    const char *choices;  /* such as "text|json|csv", or NULL for any value */
} PtOption;

/* Entries for a list of options. */
#define PT_OPTION(option_name, option_kind, value, text)                                                               \
    {                                                                                                                  \
        .name = (option_name), .kind = (option_kind), .value_name = (value), .help = (text)                            \
    }
#define PT_SETTING(option_name, option_kind, value, text, default_text)                                                \
    {                                                                                                                  \
        .name = (option_name), .kind = (option_kind), .value_name = (value), .help = (text),                           \
        .fallback = (default_text), .setting = true                                                                    \
    }
#define PT_MODEL_TARGET_OPTION                                                                                         \
    {                                                                                                                  \
        .name = "output", .kind = PT_OPTION_FILE, .value_name = "FILE", .help = "The model file to write",             \
        .letter = 'o'                                                                                                  \
    }

/* Options that many commands take; src/cli/options.c declares them. */
typedef enum {
    PT_TAKES_FORMAT = 1 << 0,  /* --format text|json|csv: pt_call_format() */
    PT_TAKES_STORE = 1 << 1,   /* --store, --server, --project: pt_call_store_path(), pt_call_context() */
    PT_TAKES_JOB = 1 << 2,     /* --job */
    PT_TAKES_RUN = 1 << 3,     /* --leg, --branch, --commit, --run, --step and more: pt_call_context() */
    PT_TAKES_MODEL = 1 << 4,   /* --model, repeated: pt_call_list(call, "model") */
    PT_TAKES_HTML = 1 << 5,    /* --html FILE */
    PT_TAKES_THREADS = 1 << 6, /* --threads: pt_call_threads() */
    PT_TAKES_SEED = 1 << 7,    /* --seed: pt_call_seed() */
    PT_TAKES_TABLE = 1 << 8,   /* --date-order, --decimal-mark, --skip-bad-rows: pt_call_table_options() */
    PT_TAKES_NOTIFY = 1 << 9,  /* --notify, --author, --repost: cli/notify.h */
} PtSharedOptions;

/* The headings of `portent --help`, in order. */
typedef enum {
    PT_TOPIC_LOGS,
    PT_TOPIC_CHANGES,
    PT_TOPIC_TESTS,
    PT_TOPIC_DEFECTS,
    PT_TOPIC_MODELS,
    PT_TOPIC_TEAM,
    PT_TOPIC_UPKEEP,
    PT_TOPIC_COUNT
} PtTopic;

typedef struct PtCall PtCall;

enum {
    PT_ANY_COUNT = G_MAXINT
};

typedef struct {
    const char *name;          /* one or two words, such as "logs replay" */
    const char *arguments;     /* for the usage line, such as "RUNS.csv"; or NULL */
    const char *first_choices; /* what shells offer as the first argument, such as "bash|zsh"; or NULL */
    const char *summary;       /* one line, no full stop */
    const char *description;   /* paragraphs and examples for --help; or NULL */
    PtTopic topic;
    PtSharedOptions takes;
    const PtOption *options; /* or NULL. One named like a shared option replaces it. */
    int min_arguments, max_arguments;
    /* Options end at the first argument, and a bad variable or settings file costs only a warning. */
    bool wraps_a_job;
    /* A bad variable or settings file is passed over in silence, and kept in pt_call_bad_settings(). */
    bool survives_bad_settings;
    /* A CI job waits for it, so it gives the server little time and goes on without it. */
    bool in_job_path;
    /* On false the error is printed and the exit status is 2 for PT_ERROR_USAGE, else 1. */
    bool (*run)(PtCall *call, GError **error);
} PtCommand;

/* Every command, sorted by file name and ended by NULL. */
const PtCommand *const *pt_commands(void);

/* The command that the first two of the NULL-terminated `words` name, else the one that the first names, else NULL. */
const PtCommand *pt_command_find(const char *const *words);

/* Getters lend, and take the name of one of the command's options. Values are checked before `run`. */
const char *const *pt_call_arguments(const PtCall *call); /* ended by NULL */
int pt_call_argument_count(const PtCall *call);
bool pt_call_given(const PtCall *call, const char *name); /* by flag, variable or settings file */
bool pt_call_flag(const PtCall *call, const char *name);
const char *pt_call_text(const PtCall *call, const char *name);        /* NULL with no value and no default */
const char *const *pt_call_list(const PtCall *call, const char *name); /* ended by NULL; never NULL */
gint64 pt_call_integer(const PtCall *call, const char *name);

PtFormat pt_call_format(const PtCall *call);
PtOutput *pt_call_output(const PtCall *call); /* a new writer to standard output, in that format */
unsigned pt_call_threads(const PtCall *call);
uint64_t pt_call_seed(const PtCall *call);
bool pt_call_table_options(const PtCall *call, PtTableOptions *options, GError **error);
/* These read "5%", "10m" and "2GB". With no value and no default they leave the result alone. */
bool pt_call_share(const PtCall *call, const char *name, double *share, GError **error);
bool pt_call_duration(const PtCall *call, const char *name, double *seconds, GError **error);
bool pt_call_size(const PtCall *call, const char *name, int64_t *size, GError **error);

/* The path of PT_MODEL_TARGET_OPTION, which must be given. */
const char *pt_call_model_target(const PtCall *call, GError **error);

/* The current folder, and the top of its checkout or else that folder again. */
const char *pt_call_folder(const PtCall *call);
const char *pt_call_top(const PtCall *call);

/* The address that --server gives, in its one spelling, or NULL. */
const char *pt_call_server(const PtCall *call);
/* --store, else $PORTENT_STORE, else .portent/store.db at the top of the repository. With a server it is that server's
 * mirror, a file beside that one. */
const char *pt_call_store_path(PtCall *call);
/* What the CI system and the checkout say of this run, overridden by the command's options. */
const PtRunContext *pt_call_context(PtCall *call);

/* The job as `watch` names it, leg and all, if the user gave --job; else NULL. */
const char *pt_call_named_job(PtCall *call);

/* The exit status if `run` returns true; 0 unless set. */
void pt_call_set_status(PtCall *call, int status);

/* Prints "portent: MESSAGE" on standard error, made safe for terminals and CI logs. */
void pt_cli_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
