/* The pages of CI services whose jobs each project may have followed. A webhook only picks a job below one of them, so
 * no payload can name a host, or bring another project's logs into its own. */
#pragma once

#include "base/error.h"

typedef struct {
    char *project;
    char *origin;
    char *path; /* encoded, with a final slash */
} PtFollowedPlace;

/* Of PtFollowedPlace, from texts of the form [PROJECT=]URL. */
GPtrArray *pt_places_parse(const char *const *texts, GError **error);

/* These give the address of a job, or NULL if it is below none of the project's places. */
char *pt_places_find_gitlab_job(const GPtrArray *places, const char *project, const char *home_page, gint64 job);
char *pt_places_find_jenkins_build(const GPtrArray *places, const char *project, const char *build_path);

bool pt_places_hold(const GPtrArray *places, const char *project, const char *address);
