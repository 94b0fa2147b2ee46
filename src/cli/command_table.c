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
