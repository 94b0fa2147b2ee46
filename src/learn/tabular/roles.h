/* What the user's options say of each column. Private to learn/tabular. */
#pragma once

#include "learn/tabular/examples.h"

/* Loads the columns that `rules` need, with the derived ones, and sets `*roles` to one PtColumnRole for each.
 * With `label_optional`, the label may be absent. */
PtTable *pt_roles_load(PtTableReader *reader, const PtTableRules *rules, bool label_optional, PtColumnRole **roles,
                       GError **error);
