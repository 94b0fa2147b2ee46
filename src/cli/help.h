/* Help text, written from the command table. */
#pragma once

#include "cli/command.h"

#include <stdio.h>

/* Lists the commands of one family, such as "logs", or all of them for NULL. */
void pt_help_list(FILE *out, const char *family);

void pt_help_command(FILE *out, const PtCommand *command);

const char *pt_help_topic(PtTopic topic);

/* The topic's commands in the order of the help, as lent PtCommand pointers. */
GPtrArray *pt_help_commands(PtTopic topic);

/* Such as "portent explain [OPTION]... [LOG]". */
char *pt_help_usage(const PtCommand *command);

/* Whether `family` is the first of the command's two words. */
bool pt_command_is_in(const PtCommand *command, const char *family);

/* An option as typed, such as "-o, --output FILE". */
char *pt_help_option_form(const PtOption *option);

/* What it does, with its choices, default and variable. */
char *pt_help_option_text(const PtOption *option);
