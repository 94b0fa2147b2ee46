#include "cli/command.h"

static bool run(G_GNUC_UNUSED PtCall *call, G_GNUC_UNUSED GError **error)
{
    puts("portent " PT_VERSION);
    return true;
}

const PtCommand pt_command_version = {
    .name = "version",
    .summary = "Print the version",
    .topic = PT_TOPIC_UPKEEP,
    .survives_bad_settings = true,
    .run = run,
};
