/* What each CI service implements, and what they share. Only this folder uses it. */
#pragma once

#include "providers/ci/ci.h"
#include "providers/http.h"

typedef struct {
    const char *name;
    int64_t default_limit;
    double lag;
    /* Whether the address is one of this service's. If so it sets `root` and what else the address tells. */
    bool (*recognise)(PtCi *ci);
    bool (*connect)(PtCi *ci, GError **error);
    bool (*list)(PtCi *ci, size_t limit, GPtrArray *entries, GError **error);
    PtCiRun *(*find)(PtCi *ci, GError **error);
    /* The rest may be NULL. */
    bool (*expand)(PtCi *ci, const PtCiRun *entry, GPtrArray *runs, GError **error);
    bool (*reports)(PtCi *ci, const PtCiRun *run, GPtrArray *reports, GError **error);
    /* May set the cursor's `reads_whole` and return NULL with no error. */
    GBytes *(*read_on)(PtCi *ci, const PtCiRun *run, PtCiCursor *cursor, GError **error);
    const char *log_suffix; /* tried where the log's own address has nothing */
} PtCiService;

extern const PtCiService pt_ci_github, pt_ci_gitlab, pt_ci_jenkins, pt_ci_zuul;

/* Strings are owned. */
struct PtCi {
    const PtCiService *service;
    char *origin, *path, *query; /* of the address, still encoded; the path has no final slash */
    char *root;
    char *group, *pipeline, *attempt, *run; /* what the address names below the root, or NULL */
    char *default_branch, *only_job;
    char *token_advice; /* for a refusal of a request that had no token */
    json_t *workflows;  /* GitHub's names by id */
    PtHttp *http;
};

/* Where a service's token comes from, and the one host that it is for. The lists end with NULL. */
typedef struct {
    const char *const *token_variables;
    const char *const *home_variables;
    const char *default_home; /* or NULL */
    const char *user;         /* for Basic authentication; NULL for a bearer token */
    double per_second;        /* the pace that the default home allows */
} PtCiAccess;

bool pt_ci_connect(PtCi *ci, const PtCiAccess *access, GError **error);

/* The groups of `pattern` in `text`, from index 1 and NULL where empty; or NULL if it does not match. */
GPtrArray *pt_ci_match(const char *pattern, const char *text);

/* A request that must succeed. */
PtHttpReply *pt_ci_request(PtCi *ci, const PtHttpRequest *request, GError **error);

/* Gets the JSON at the root followed by `format`. */
json_t *pt_ci_get(PtCi *ci, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The items of the array at `member` (NULL for the reply itself) on each page, until there are `limit`. */
json_t *pt_ci_get_pages(PtCi *ci, const char *path, const char *member, size_t limit, GError **error);

/* Any amount of text, held in a file without a name. */
GBytes *pt_ci_download(PtCi *ci, const char *url, GError **error);

/* These take a path as pt_json_at does. Text is NULL where it is missing or empty. */

const char *pt_ci_text(const json_t *json, const char *path);
char *pt_ci_id(const json_t *json, const char *path); /* a number or text, owned */
int64_t pt_ci_time(const json_t *json, const char *path);

PtCiRun *pt_ci_run_new(const PtCi *ci, json_t *facts);
GPtrArray *pt_ci_runs_new(void);

/* Takes `number`, which may be NULL. */
void pt_ci_run_set_pull_request(PtCiRun *run, char *number);
