/* The server's router and handlers on a sample store, with no socket and no thread. */
#pragma once

#include "samples.h"

/* Lends the store, in a transaction that the caller frees to undo an input's work. */
PtStore *pt_desk_open(PtTransaction **undo);

/* Handles "METHOD /path?query" for the sample project, and returns the status. */
unsigned pt_desk_ask(const char *request_line, GBytes *body);

/* Asks for every page of the dashboard. */
void pt_desk_read_all(void);
