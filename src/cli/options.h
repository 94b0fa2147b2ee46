/* The options of a command, its own and the shared ones, and what values they accept. */
#pragma once

#include "cli/command.h"

/* Returns the command's options, as lent PtOption pointers. */
GPtrArray *pt_options_of(const PtCommand *command);

/* The variable that sets a setting, such as PORTENT_FALSE_ALARMS. */
char *pt_option_variable(const PtOption *option);

/* Returns the one of `choices`, such as "text|json", that `value` names in any letter case; or NULL. */
char *pt_choice_accept(const char *choices, const char *value, GError **error);

/* Returns `value` in its one spelling ("true" or "false" for a flag), or NULL if the option cannot take it. */
char *pt_option_accept(const PtOption *option, const char *value, GError **error);

/* Whether a usage line or the name of a value, such as "[LOG | URL]", asks for "files", for "folders" or, with NULL,
 * for neither. */
const char *pt_usage_path_kind(const char *usage);

bool pt_option_names_files(const PtOption *option);
