#include "cli/command.h"

#include "command_list.h"

#define DECLARE(name) extern const PtCommand pt_command_##name;
#define ENTRY(name) &pt_command_##name,

PT_COMMANDS(DECLARE)

const PtCommand *const *pt_commands(void)
{
    static const PtCommand *const commands[] = {PT_COMMANDS(ENTRY) NULL};
    return commands;
}

const PtCommand *pt_command_find(const char *const *words)
{
    g_autofree char *pair = g_strjoin(" ", words[0], words[1], NULL);
    const PtCommand *found = NULL;
    for (const PtCommand *const *command = pt_commands(); *command; command++) {
        if (g_str_equal((*command)->name, pair))
            return *command;
        if (g_str_equal((*command)->name, words[0]))
            found = *command;
    }
    return found;
}
