/* A pull. The mirror says what it needs and the stamps of the units that it would read; the server answers with the
 * units that are missing or differ. That repeats until the mirror would read nothing unchecked. */
#pragma once

#include "app/team/client.h"
#include "app/team/needs.h"

enum {
    PT_MOST_PULL_REQUEST_BYTES = 32 << 20
};

bool pt_pull(PtClient *client, PtStore *mirror, const char *project, const PtNeeds *needs, GError **error);

/* The server's part: the reply's body. */
GBytes *pt_pull_answer(PtStore *store, const char *project, GBytes *request, GError **error);
