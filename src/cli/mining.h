/* Options and set-up that the commands on a repository's history share. */
#pragma once

#include "changes/mine/mine.h"
#include "changes/mine/report.h"
#include "cli/command.h"

#define PT_MINING_TAKES (PT_TAKES_STORE | PT_TAKES_FORMAT | PT_TAKES_THREADS | PT_TAKES_MODEL)

/* Entries for a command's option list. */
#define PT_MINING_OPTIONS                                                                                              \
    PT_SETTING("repo", PT_OPTION_FILE, "FOLDER", "The repository, if not the current one", NULL), PT_HISTORY_OPTIONS
#define PT_HISTORY_OPTIONS                                                                                             \
    PT_SETTING("path", PT_OPTION_TEXT, "PATH", "Only this part of the tree, named from its top", NULL),                \
        PT_SETTING("threshold", PT_OPTION_TEXT, "P", "Count a commit as a bugfix from this probability", NULL)

typedef struct {
    PtRepo *repo;
    PtMineOptions options; /* its tip is HEAD, and may be changed before pt_mine */
    double fix_threshold;
    char *path;
} PtMining;

/* Opens the repository, the store and the models. Warns of a shallow clone. */
PtMining *pt_call_mining(PtCall *call, GError **error);
PtMining *pt_call_mining_unstored(PtCall *call, GError **error);
/* The same for a command with only PT_HISTORY_OPTIONS. NULL is the current `folder`. */
PtMining *pt_call_mining_unstored_in(PtCall *call, const char *folder, GError **error);
/* The same for a command that trains on the repository in `folder`: it has no store and no mining options. */
PtMining *pt_call_mining_in(PtCall *call, const char *folder, GError **error);
void pt_mining_free(PtMining *mining);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtMining, pt_mining_free)

#define PT_LIMIT_OPTION                                                                                                \
    {                                                                                                                  \
        .name = "limit", .kind = PT_OPTION_INTEGER, .value_name = "N",                                                 \
        .help = "At most this many, 0 for all; text shows 20 if not given", .letter = 'n'                              \
    }

/* For a command with PT_LIMIT_OPTION. */
PtHistoryReport pt_call_history_report(const PtCall *call, const PtMining *mining, const PtMined *mined);
