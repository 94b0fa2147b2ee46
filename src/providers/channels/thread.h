/* The comments of one pull or merge request on GitHub, Gitea or GitLab. */
#pragma once

#include "providers/http.h"

typedef struct {
    int64_t id;
    char *text;
} PtComment;

typedef struct PtThread PtThread;

/* Finds the service, the repository and the token in the environment. No token is PT_ERROR_DENIED. */
PtThread *pt_thread_open(const char *request_number, GError **error);
void pt_thread_free(PtThread *thread);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtThread, pt_thread_free)

/* The PtComment values, oldest first, that start with `marker` and that the token's own account wrote. */
GArray *pt_thread_list(PtThread *thread, const char *marker, GError **error);

/* Each of these is tried once: by a later try, the text may be out of date. */
bool pt_thread_create(PtThread *thread, const char *text, GError **error);
bool pt_thread_edit(PtThread *thread, int64_t id, const char *text, GError **error);
bool pt_thread_delete(PtThread *thread, int64_t id, GError **error);
