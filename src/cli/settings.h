/* portent.ini: the section [portent] holds settings for every command, and one such as [watch] for that command. */
#pragma once

#include "cli/command.h"

typedef struct PtSettings PtSettings;

/* Reads portent.ini in `folder`. With no such file the settings are empty. */
PtSettings *pt_settings_load(const char *folder, GError **error);
void pt_settings_free(PtSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtSettings, pt_settings_free)

/* Returns the option's value for this command, or NULL. A path is taken from the file's folder. */
char *pt_settings_lookup(const PtSettings *settings, const PtCommand *command, const PtOption *option);
