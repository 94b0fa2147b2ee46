/* The units that meet a command's needs. The server runs this to learn what to send, and a mirror to learn what it
 * would read, and so must have checked. */
#pragma once

#include "app/team/needs.h"
#include "app/team/units.h"

/* A set as from pt_units_new, with no stamps. It may name units that have no rows. */
GTree *pt_units_select(PtStore *store, const char *project, const PtNeeds *needs, GError **error);
