/* Man pages, written from the command table. */
#pragma once

#include "base/error.h"

/* Writes portent.1 and one page a command, such as portent-logs-show.1, into `folder`, which it makes. */
bool pt_manual_write(const char *folder, GError **error);
