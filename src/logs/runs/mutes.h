/* Lines that a user has silenced for good. */
#pragma once

#include "store/store.h"

typedef struct {
    char *job;     /* NULL for every job */
    char *pattern; /* text to find in a line, where * stands for anything and a number for any number */
    bool regex;    /* the pattern is a regular expression instead */
} PtMute;

bool pt_mute_add(PtStore *store, const char *project, const PtMute *mute, GError **error);
bool pt_mute_remove(PtStore *store, const char *project, const PtMute *mute, GError **error);

/* PtMute pointers: those that apply to `job`, or all for NULL. */
GPtrArray *pt_mutes_list(PtStore *store, const char *project, const char *job, GError **error);

/* The job's mutes as PCRE2 patterns, ended by NULL and owned by the caller. */
GStrv pt_mutes_load_patterns(PtStore *store, const char *project, const char *job, GError **error);
