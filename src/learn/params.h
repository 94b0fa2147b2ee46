/* Named hyperparameters. Each learner declares its own, with defaults and the ranges that a search should try. */
#pragma once

#include "base/error.h"

enum {
    PT_MAX_PARAMS = 24
};

/* A list of these ends with a NULL name. */
typedef struct {
    const char *name;
    const char *help;
    double fallback;
    double min, max;                 /* what a user may set */
    double search_min, search_max;   /* what a search tries; equal when it should leave the value alone */
    bool integer;                    /* whole numbers only */
    bool logarithmic;                /* a search spreads its trials over the logarithm */
    const char *const *choice_names; /* if set, NULL-terminated words that stand for 0, 1, ... */
    bool costly;                     /* higher values take longer, so a frugal search starts low */
    bool member;                     /* names another learner, whose own settings are written NAME.SETTING=VALUE */
} PtParamSpec;

typedef struct {
    const PtParamSpec *specs;
    double values[PT_MAX_PARAMS]; /* in the order of `specs` */
} PtParams;

PtParams pt_params_defaults(const PtParamSpec *specs);

/* Applies "name=value" settings, separated by commas or spaces. NULL sets nothing. */
bool pt_params_parse(PtParams *params, const char *text, GError **error);

/* Returns each "name=value" of such a text, without spaces and with `_` for `-` in the name. */
char **pt_params_split(const char *text);

/* Returns the settings in `text` that start with "MEMBER.", without that start. */
char *pt_params_of_member(const char *text, const char *member);

/* The place of `name` among the specs, or -1. */
int pt_params_find(const PtParamSpec *specs, const char *name);

/* `name` must be declared. */
double pt_params_get(const PtParams *params, const char *name);

/* The value at `position`, from 0 to 1, along a search range. */
double pt_param_search_value(const PtParamSpec *spec, double position);

/* The settings that differ from their defaults, as pt_params_parse reads them. Owned by the caller. */
char *pt_params_format(const PtParams *params);
