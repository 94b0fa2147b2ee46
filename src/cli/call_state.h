/* The inside of a call. Private to call*.c. */
#pragma once

#include "cli/call.h"

typedef struct {
    const PtOption *option;
    char **given; /* or NULL */
    gboolean flag_given;
} PtCallValue;

struct PtCall {
    const PtCommand *command;
    PtCallValue *values;
    guint value_count;
    char **words, **arguments;
    char *folder, *top, *store, *server;
    PtRunContext *context;
    PtTeam *team;
    GPtrArray *bad_settings;
    gboolean wants_help;
    int status;
};

/* NULL if the command has no such option. */
PtCallValue *pt_call_find_value(const PtCall *call, const char *name);

/* Fills the call's arguments and values from its words and, unless those ask for help, from the settings. */
bool pt_call_read(PtCall *call, GError **error);
