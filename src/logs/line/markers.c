#include "logs/line/markers.h"

#include "logs/line/prefix.h"

/* A passage whose end marker never comes must not hide the rest of the job. */
#define RUNNER_PASSAGE_MAX_LINES 1000

#define RUNNER PT_LINE_RUNNER
#define VERDICT (PT_LINE_RUNNER | PT_LINE_VERDICT)
#define RUNNER_ERROR (PT_LINE_RUNNER | PT_LINE_CI_ERROR)
#define START PT_LINE_SECTION_START
#define END PT_LINE_SECTION_END

/* A line that a rule applies to; `rest` follows the rule's prefix. */
typedef struct {
    PtMarkerState *state;
    PtLine *line;
    PtSlice *text;
    PtSlice rest;
} Match;

typedef struct {
    const char *prefix; /* at least two bytes */
    uint16_t flags;
    void (*refine)(Match *match);
} Rule;

static bool is_stamped(const Match *match)
{
    return match->line->time_us != PT_LINE_NO_TIME;
}

static PtSlice raw_text(const PtLine *line)
{
    return (PtSlice){line->raw, line->raw + line->raw_length};
}

static void set_passage(PtMarkerState *state, bool by_runner)
{
    state->runner_lines_left = by_runner ? RUNNER_PASSAGE_MAX_LINES : 0;
    state->runner_spans_groups = false;
    state->in_travis_verdict = false;
    state->in_own_verdict = false;
}

static void strip(Match *match)
{
    *match->text = match->rest;
}

static void open_passage(Match *match)
{
    set_passage(match->state, true);
}

static void close_passage(Match *match)
{
    set_passage(match->state, false);
}

static void verdict_unless_zero(Match *match)
{
    PtSlice rest = match->rest;
    pt_slice_trim(&rest, ". ");
    if (!pt_slice_ends(rest, " 0"))
        match->line->flags |= PT_LINE_VERDICT;
}

/* The CI system's copy of a watched job's log holds what Portent said, which quotes the job's errors.
 * Those lines count as blank. */
static void own_alert(Match *match)
{
    static const char *const starts[] = {"  line ", NULL};
    match->state->own_report = starts;
}

static void own_causes(Match *match)
{
    static const char *const starts[] = {"  ", "Also, line ", "##[error]", "##[notice]", NULL};
    match->state->own_report = starts;
}

static void own_verdict(Match *match)
{
    open_passage(match);
    match->state->in_own_verdict = true;
}

static bool continues_own_report(const char *const *starts, PtSlice text)
{
    for (; *starts; starts++)
        if (pt_slice_starts(text, *starts))
            return true;
    return pt_slice_ends(text, " failed the same way:");
}

/* GitHub's set-up and clean-up. Only stored logs have them, and those have timestamps. */
static void github_passage(Match *match)
{
    if (!is_stamped(match))
        return;
    open_passage(match);
    match->state->runner_spans_groups = true;
}

static void github_group(Match *match)
{
    strip(match);
    if (pt_slice_starts(match->rest, "Run ")) {
        match->line->flags |= PT_LINE_COMMAND | RUNNER;
        close_passage(match);
        match->state->after_run_title = true;
    }
}

/* The runner opens a step with its script in bold cyan, or with an action's settings. */
static bool opens_github_step(PtSlice text, const PtLine *line)
{
    return pt_slice_find(raw_text(line), "\x1b[36;1m") || pt_slice_is(text, "with:") || pt_slice_is(text, "env:");
}

static void github_group_end(Match *match)
{
    strip(match);
    if (!match->state->runner_spans_groups)
        close_passage(match);
}

static void github_error(Match *match)
{
    strip(match);
    if (pt_slice_starts(match->rest, "Process completed with exit code") ||
        pt_slice_starts(match->rest, "The operation was canceled") || pt_slice_starts(match->rest, "The process '") ||
        pt_slice_starts(match->rest, "Bash exited with code"))
        match->line->flags |= VERDICT;
}

/* "::name properties::text", which the stored log shows as "##[name]text" or not at all. */
static void workflow_command(Match *match)
{
    static const struct {
        const char *name;
        uint16_t flags;
    } commands[] = {
        {"error", PT_LINE_CI_ERROR},
        {"warning", PT_LINE_CI_WARNING},
        {"notice", 0},
        {"group", START},
        {"endgroup", END | RUNNER},
        {"debug", RUNNER},
        {"add-mask", RUNNER},
        {"add-matcher", RUNNER},
        {"remove-matcher", RUNNER},
        {"set-output", RUNNER},
        {"save-state", RUNNER},
    };
    const char *close = pt_slice_find(match->rest, "::");
    for (size_t i = 0; close && i < G_N_ELEMENTS(commands); i++) {
        PtSlice rest = match->rest;
        if (pt_slice_take(&rest, commands[i].name) && (rest.at == close || *rest.at == ' ')) {
            match->line->flags |= commands[i].flags;
            match->text->at = close + strlen("::");
        }
    }
}

static void hidden_marker(Match *match)
{
    if (pt_markers_take_hidden(match->state, *match->text, match->line)) {
        match->text->at = match->text->end;
        match->line->flags |= RUNNER;
    }
}

/* Travis echoes after a marker, GitLab in bold green, and Buildkite with its timestamp. */
static void shell_prompt(Match *match)
{
    const uint16_t bold_green = PT_LINE_BOLD | PT_LINE_GREEN;
    PtSlice raw = raw_text(match->line);
    if ((match->line->flags & bold_green) == bold_green || pt_slice_starts(raw, "travis_") ||
        pt_slice_starts(raw, "\x1b_bk;"))
        match->line->flags |= RUNNER;
}

static bool end_travis_verdict(Match *match)
{
    if (!pt_slice_find(match->rest, "\" exited with ") && !pt_slice_find(match->rest, "\" failed"))
        return false;
    match->line->flags |= RUNNER;
    verdict_unless_zero(match);
    if (match->state->in_travis_verdict)
        close_passage(match);
    return true;
}

static void travis_verdict(Match *match)
{
    bool in_travis_colours = match->line->flags & PT_LINE_BOLD && match->line->flags & (PT_LINE_RED | PT_LINE_GREEN);
    if (end_travis_verdict(match) || !in_travis_colours)
        return;
    open_passage(match);
    match->state->in_travis_verdict = true;
}

/* Elsewhere "---" and "+++" start diffs and Go's test results. */
static void buildkite_group(Match *match)
{
    if (!pt_slice_starts(raw_text(match->line), "\x1b_bk;")) {
        if (match->text->at[0] == '+' && !pt_slice_starts(match->rest, "b/"))
            match->line->flags |= PT_LINE_COMMAND;
        return;
    }
    match->line->flags |= START;
    bool by_agent = match->text->at[0] == '~' &&
                    (pt_slice_starts(match->rest, "Running ") || pt_slice_starts(match->rest, "Preparing ") ||
                     pt_slice_starts(match->rest, "Uploading "));
    if (by_agent)
        match->line->flags |= RUNNER;
    set_passage(match->state, by_agent && !pt_slice_starts(match->rest, "Running command") &&
                                  !pt_slice_starts(match->rest, "Running script") &&
                                  !pt_slice_ends(match->rest, " command hook"));
}

static void jenkins_step(Match *match)
{
    PtMarkerState *state = match->state;
    close_passage(match);
    if (pt_slice_starts(match->rest, "// stage"))
        match->line->flags |= END;
    const char *title = pt_slice_find(match->rest, "{ (");
    if (!title || !pt_slice_ends(match->rest, ")"))
        return;
    match->line->flags |= START;
    PtSlice name = {title + strlen("{ ("), match->rest.end - 1};
    if (pt_slice_take(&name, "Branch: "))
        state->branches[state->branch_count++ % PT_MARKER_MAX_BRANCHES] = pt_lane_id(name);
}

/* "[name] " is a lane only if a branch of that name was announced: "[INFO] " is not. */
static void take_jenkins_branch(const PtMarkerState *state, PtSlice *text, PtLine *line)
{
    PtSlice rest = *text;
    const char *close = pt_slice_take(&rest, "[") ? pt_slice_find(rest, "]") : NULL;
    if (!close)
        return;
    uint32_t lane = pt_lane_id((PtSlice){rest.at, close});
    for (size_t i = 0; i < MIN(state->branch_count, PT_MARKER_MAX_BRANCHES); i++) {
        if (state->branches[i] == lane) {
            line->lane = lane;
            text->at = close + 1;
            pt_slice_take(text, " ");
            pt_prefix_take(&(PtLogClock){0}, text, &(PtLine){0}); /* the job's own */
            return;
        }
    }
}

static void xdist_worker(Match *match)
{
    PtSlice number = pt_slice_take_run(&match->rest, G_ASCII_DIGIT);
    if (pt_slice_starts(match->rest, "] "))
        match->line->lane = pt_lane_id(number);
}

/* A job may run Ansible itself; then Zuul's prefix names a node, and a wrapper sees no prefix. */
static void zuul_task(Match *match)
{
    if (is_stamped(match) && !match->line->lane && pt_slice_find(raw_text(match->line), " | "))
        match->line->flags |= RUNNER;
}

static void zuul_result(Match *match)
{
    if (match->line->lane && !pt_slice_length(match->rest))
        match->line->flags |= VERDICT;
}

/* The first rule whose prefix fits applies. */
static const Rule rules[] = {
    {"$ ", PT_LINE_COMMAND, shell_prompt},
    {"+ ", PT_LINE_COMMAND, NULL},
    {"++ ", PT_LINE_COMMAND, NULL},
    {"[gw", 0, xdist_worker},
    /* GitHub Actions, and Azure Pipelines from which it descends */
    {"##[group]", START, github_group},
    {"##[endgroup]", END | RUNNER, github_group_end},
    {"##[error]", PT_LINE_CI_ERROR, github_error},
    {"##[warning]", PT_LINE_CI_WARNING, strip},
    {"##[notice]", 0, strip},
    {"##[debug]", RUNNER, strip},
    {"##[section]Finishing", END | RUNNER, NULL},
    {"##[section]", START | RUNNER, strip},
    {"##[command]", PT_LINE_COMMAND | RUNNER, strip},
    {"[command]", PT_LINE_COMMAND | RUNNER, strip},
    {"::", 0, workflow_command},
    {"Requested labels: ", RUNNER, github_passage},
    {"Current runner version: ", RUNNER, github_passage},
    {"Complete job name: ", RUNNER, close_passage},
    {"Post job cleanup.", START | RUNNER, github_passage},
    {"Cleaning up orphan processes", RUNNER, close_passage},
    {"Terminate orphan process: ", RUNNER, NULL},
    /* GitLab */
    {"section_", 0, hidden_marker},
    {"Running with gitlab-runner ", RUNNER, open_passage},
    {"Using docker image sha256:", RUNNER, NULL},
    {"ERROR: Job failed: exit ", VERDICT, NULL},
    {"ERROR: Job failed: command terminated ", VERDICT, NULL},
    {"ERROR: Job failed", RUNNER_ERROR, NULL},
    {"Job succeeded", RUNNER, NULL},
    /* Travis */
    {"travis_", 0, hidden_marker},
    {"The command \"", 0, travis_verdict},
    {"Done. Your build exited with", RUNNER, verdict_unless_zero},
    {"Your build has been stopped.", VERDICT, NULL},
    {"No output has been received in the last ", RUNNER_ERROR, NULL},
    {"The job exceeded the maximum ", RUNNER_ERROR, NULL},
    {"The build has been terminated", VERDICT, NULL},
    {"The job has been terminated", VERDICT, NULL},
    /* Jenkins */
    {"[Pipeline] ", RUNNER, jenkins_step},
    {"Started by ", RUNNER, NULL},
    {"Running in Durability level", RUNNER, NULL},
    {"Running on Jenkins in ", RUNNER, NULL},
    {"Building in workspace ", RUNNER, NULL},
    {"Building remotely on ", RUNNER, NULL},
    {"ERROR: script returned exit code ", VERDICT, NULL},
    {"Build step '", VERDICT, NULL},
    {"Finished: SUCCESS", RUNNER, NULL},
    {"Finished: ABORTED", RUNNER, NULL},
    {"Finished: FAILURE", VERDICT, NULL},
    {"Finished: UNSTABLE", VERDICT, NULL},
    /* Buildkite */
    {"~~~ ", 0, buildkite_group},
    {"--- FAIL: ", 0, NULL},
    {"--- PASS: ", 0, NULL},
    {"--- ", 0, buildkite_group},
    {"+++ ", 0, buildkite_group},
    {"^^^ +++", RUNNER, NULL},
    {"🚨 Error: The command exited ", VERDICT, NULL},
    {"user command error: ", VERDICT, NULL},
    /* Zuul */
    {"Job console starting", RUNNER, NULL},
    {"PRE-RUN START: ", START | RUNNER, open_passage},
    {"PRE-RUN END ", END | RUNNER, close_passage},
    {"RUN START: ", START | RUNNER, close_passage},
    {"RUN END RESULT_", END | RUNNER, NULL},
    {"POST-RUN START: ", START | RUNNER, open_passage},
    {"POST-RUN END ", END | RUNNER, close_passage},
    {"PLAY ", 0, zuul_task},
    {"TASK [", START, zuul_task},
    {"LOOP [", START, zuul_task},
    {"ERROR", 0, zuul_result},
    /* GoCD */
    {"[go] ", RUNNER, NULL},
    /* Portent, and its recipes' last step */
    {"portent: this run ", RUNNER, own_alert},
    {"portent: Likely cause", RUNNER, own_causes},
    {"portent: Possible cause", RUNNER, own_causes},
    {"portent: Nothing stands out", RUNNER, own_causes},
    {"portent: verdict", RUNNER, own_verdict},
    {PT_STOP_NOTICE, RUNNER, NULL},
};
G_STATIC_ASSERT(G_N_ELEMENTS(rules) <= PT_MARKER_MAX_RULES);

static size_t slot_of(const char *text)
{
    return ((guchar)text[0] * 97U + (guchar)text[1]) % PT_MARKER_SLOTS;
}

void pt_marker_index_init(PtMarkerIndex *index)
{
    *index = (PtMarkerIndex){0};
    for (size_t i = G_N_ELEMENTS(rules); i-- > 0;) {
        size_t length = MIN(strlen(rules[i].prefix), sizeof(uint32_t));
        memcpy(&index->head[i], rules[i].prefix, length);
        memset(&index->head_mask[i], 0xFF, length);
        uint8_t *first = &index->first[slot_of(rules[i].prefix)];
        index->next[i] = *first;
        *first = (uint8_t)(i + 1);
    }
}

static bool is_runner_section(PtSlice name)
{
    static const char *const prefixes[] = {
        "resolve_secrets",
        "prepare_executor",
        "prepare_script",
        "get_sources",
        "restore_cache",
        "archive_cache",
        "upload_artifacts",
        "cleanup_file_variables",
        "download_artifacts",
        "worker_info",
        "system_info",
        "git.checkout",
        "cache.",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (pt_slice_starts(name, prefixes[i]))
            return true;
    return false;
}

bool pt_markers_take_hidden(PtMarkerState *state, PtSlice text, PtLine *line)
{
    if (pt_slice_take(&text, "travis_fold:start:") || pt_slice_take(&text, "section_start:")) {
        pt_slice_skip(&text, "0123456789:");
        line->flags |= START;
        set_passage(state, is_runner_section(text));
        if (pt_slice_starts(text, "step_script") || pt_slice_starts(text, "build_script") ||
            pt_slice_starts(text, "after_script"))
            line->flags |= RUNNER;
        return true;
    }
    if (pt_slice_starts(text, "travis_fold:end:") || pt_slice_starts(text, "section_end:")) {
        line->flags |= END;
        set_passage(state, false);
        return true;
    }
    return pt_slice_starts(text, "travis_time:");
}

void pt_markers_take(const PtMarkerIndex *index, PtMarkerState *state, PtSlice *text, PtLine *line)
{
    if (state->after_run_title) {
        state->after_run_title = false;
        set_passage(state, opens_github_step(*text, line));
    }
    if (state->in_travis_verdict)
        end_travis_verdict(&(Match){state, line, text, *text});
    if (state->branch_count)
        take_jenkins_branch(state, text, line);
    if (state->own_report && !continues_own_report(state->own_report, *text))
        state->own_report = NULL;
    uint32_t head;
    memcpy(&head, text->at, sizeof head);
    for (size_t link = index->first[slot_of(text->at)]; link; link = index->next[link - 1]) {
        if ((head & index->head_mask[link - 1]) != index->head[link - 1])
            continue;
        const Rule *rule = &rules[link - 1];
        Match match = {state, line, text, *text};
        if (!pt_slice_take(&match.rest, rule->prefix))
            continue;
        line->flags |= rule->flags;
        if (rule->refine)
            rule->refine(&match);
        break;
    }
    if ((state->own_report || (state->in_own_verdict && state->runner_lines_left)) &&
        !(line->flags & PT_LINE_VERDICT)) {
        line->flags = (line->flags & ~(PT_LINE_CI_ERROR | PT_LINE_CI_WARNING)) | RUNNER;
        text->end = text->at;
    }
    if (state->runner_lines_left) {
        state->runner_lines_left--;
        line->flags |= RUNNER;
    }
}
