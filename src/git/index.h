/* Keeps background work away from the user's index. */
#pragma once

#include "git/repo.h"

/* Comparing with the files on disk makes git lock and rewrite the index, which can fail a command that the user runs
 * just then. From now on `repo` reads a copy, which it puts in `folder`. */
bool pt_repo_spare_index(PtRepo *repo, const char *folder, GError **error);
