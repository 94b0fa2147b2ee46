/* Reads what trackers export: Jira, Bugzilla, GitHub and GitLab as CSV or JSON, and any other table by a map. */
#pragma once

#include "base/table/reader.h"
#include "defects/defect.h"

/* Returns PtDefect pointers, oldest first. `map` holds "FIELD=COLUMN" strings and ends with NULL. Of two rows with one
 * id, the later in the file stays. */
GPtrArray *pt_defects_read(const char *path, const char *const *map, const PtTableOptions *options, GError **error);
