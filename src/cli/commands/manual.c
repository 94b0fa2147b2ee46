#include "cli/manual.h"
#include "cli/command.h"

static bool run(PtCall *call, GError **error)
{
    return pt_manual_write(pt_call_arguments(call)[0], error);
}

const PtCommand pt_command_manual = {
    .name = "manual",
    .arguments = "FOLDER",
    .summary = "Write the man pages into a folder",
    .description = "The Debian package and `meson install` bring them along.\n"
                   "\n"
                   "  portent manual ~/.local/share/man/man1",
    .topic = PT_TOPIC_UPKEEP,
    .min_arguments = 1,
    .max_arguments = 1,
    .survives_bad_settings = true,
    .run = run,
};
