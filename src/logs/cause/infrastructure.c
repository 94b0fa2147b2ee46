#include "logs/cause/infrastructure.h"

#include "base/pattern.h"
#include "logs/line/scanner.h"
#include "logs/runs/stored_log.h"

#include <string.h>

static const struct {
    const char *fault, *expression;
} FAULTS[] = {
    {"the runner failed",
     "system failure|runner has received a shutdown|lost communication with the server|agent (?:went offline|lost|was "
     "removed)|ChannelClosedException|cannot connect to the docker daemon|error during connect|"
     "pod (?:was )?(?:evicted|deleted)|preempted|stuck or timeout failure"},
    {"the disk is full", "no space left on device|disk quota exceeded|ENOSPC|not enough space on the disk"},
    {"a service limits requests", "toomanyrequests|too many requests|rate limit (?:exceeded|reached)|pull rate limit"},
    {"a service is down",
     "\\b50[0234]\\b:? \\(?(?:internal server|bad gateway|service (?:temporarily )?unavail|gateway time)|"
     "(?:returned error|HTTP(?: error)?|status(?: code)?|response code|got):? \\(?5[02][0-4]\\b"},
    {"the network failed",
     "could(?:n't| not) resolve (?:host|proxy)|temporary failure (?:in name resolution|resolving)|"
     "name or service not known|UnknownHostException|\\bE(?:AI_AGAIN|CONNRESET|TIMEDOUT|NETUNREACH|HOSTUNREACH)\\b|"
     "network is unreachable|no route to host|connection (?:reset|timed out)|(?:connect|read|operation) timed out|"
     "i/o timeout|handshake (?:timeout|timed out)|remote end hung up|early EOF|RPC failed|unexpected disconnect|"
     "failed to connect to|network (?:error|failure)|timeout was reached|SSL_(?:read|connect|ERROR_SYSCALL)"},
    {"a download failed",
     "failed to (?:pull|fetch|download)\\b|ImagePullBackOff|hash sum mismatch|could not transfer artifact|"
     "(?:uploading|downloading) artifacts.*(?:failed|error)"},
};

/* What is asked for wrongly, or of a server of the test's own, is the change's fault. */
#define NOT_INFRASTRUCTURE                                                                                             \
    "localhost|127\\.0\\.0\\.1|\\[::1\\]|\\b40[134]\\b|not found|manifest unknown|\\bassert|\\bexpected\\b"

typedef struct {
    PtPattern *faults[G_N_ELEMENTS(FAULTS)];
    PtPattern *exception;
    PtInfrastructureFault *found;
} Search;

static void try_line(Search *search, uint64_t number, const char *text, size_t length)
{
    if (search->found->fault || pt_pattern_find(search->exception, text, length))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(FAULTS) && !search->found->fault; i++)
        if (pt_pattern_find(search->faults[i], text, length))
            *search->found = (PtInfrastructureFault){FAULTS[i].fault, number, g_utf8_make_valid(text, (gssize)length)};
}

static void try_reports(const PtLine *lines, size_t count, void *search)
{
    for (size_t i = 0; i < count; i++)
        if (lines[i].flags & (PT_LINE_VERDICT | PT_LINE_CI_ERROR))
            try_line(search, lines[i].number, lines[i].text, lines[i].text_length);
}

bool pt_infrastructure_find(PtStore *store, const PtRun *run, const PtCauses *causes, int64_t from,
                            PtInfrastructureFault *fault, GError **error)
{
    *fault = (PtInfrastructureFault){0};
    Search search = {.exception = pt_pattern_builtin("(?i)" NOT_INFRASTRUCTURE), .found = fault};
    for (size_t i = 0; i < G_N_ELEMENTS(FAULTS); i++) {
        g_autofree char *caseless = g_strconcat("(?i)", FAULTS[i].expression, NULL);
        search.faults[i] = pt_pattern_builtin(caseless);
    }

    for (size_t i = 0; causes->count && i < causes->items->line_count; i++) {
        const PtShownLine *line = &causes->items->lines[i];
        if (line->number >= causes->items->first_line && line->number <= causes->items->last_line)
            try_line(&search, line->number, line->text, strlen(line->text));
    }
    bool read = fault->fault || pt_run_scan_tail(store, run, from, try_reports, &search, error);

    pt_pattern_free(search.exception);
    for (size_t i = 0; i < G_N_ELEMENTS(FAULTS); i++)
        pt_pattern_free(search.faults[i]);
    return read;
}
