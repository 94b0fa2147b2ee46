/* pt_cli_warn in the two shapes that callbacks have. */
#pragma once

void pt_cli_warn_text(const char *message);
void pt_cli_warn_of(const char *message, void *unused);
