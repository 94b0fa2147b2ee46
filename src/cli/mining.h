/* Options and set-up that the commands on a repository's history share. */
#pragma once

#include "changes/mine/mine.h"
#include "cli/command.h"

#define PT_MINING_TAKES (PT_TAKES_STORE | PT_TAKES_FORMAT | PT_TAKES_THREADS | PT_TAKES_MODEL)

#define PT_MINING_OPTION(option_name, option_kind, value, text)                                                        \
    {                                                                                                                  \
        .name = (option_name), .kind = (option_kind), .value_name = (value), .help = (text), .setting = true           \
    }

/* Entries for a command's option list. */
#define PT_MINING_OPTIONS                                                                                              \
    PT_MINING_OPTION("repo", PT_OPTION_FILE, "FOLDER", "The repository, if not the current one"),                      \
        PT_MINING_OPTION("path", PT_OPTION_TEXT, "PATH", "Only this part of the tree, named from its top"),            \
        PT_MINING_OPTION("threshold", PT_OPTION_NUMBER, "P", "Count a commit as a bugfix from this probability")

typedef struct {
    PtRepo *repo;
    PtMineOptions options; /* its tip is HEAD, and may be changed before pt_mine */
    double fix_threshold;
    char *path;
} PtMining;

/* Opens the repository, the store and the models. Warns of a shallow clone. */
PtMining *pt_call_mining(PtCall *call, GError **error);
void pt_mining_free(PtMining *mining);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtMining, pt_mining_free)
