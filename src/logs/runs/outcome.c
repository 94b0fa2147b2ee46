#include "logs/runs/outcome.h"

#include <glib.h>
#include <string.h>

const char *pt_outcome_name(PtOutcome outcome)
{
    static const char *const names[] = {"unknown", "pass", "fail", "cancelled"};
    return names[outcome];
}

/* 0, 1, true and false are left out: they mean a pass in some tables and a failure in others. */
static const char *const spellings[] = {
    [PT_OUTCOME_UNKNOWN] = "||unknown|none|null|na|running|inprogress|pending|queued|waiting|created|started|"
                           "scheduled|manual|neutral|actionrequired|",
    [PT_OUTCOME_PASS] = "|pass|passed|passing|success|successful|succeeded|ok|green|fixed|stable|",
    [PT_OUTCOME_FAIL] = "|fail|failed|failing|failure|error|errored|red|broken|stillfailing|unstable|timeout|timedout|"
                        "startupfailure|postfailure|nodefailure|retrylimit|infrastructurefail|partiallysucceeded|",
    [PT_OUTCOME_CANCELLED] = "|cancelled|canceled|cancel|aborted|stopped|skipped|notbuilt|notrun|stale|superseded|",
};

bool pt_outcome_parse(const char *text, PtOutcome *outcome)
{
    g_autoptr(GString) word = g_string_new("|");
    for (; *text; text++) {
        if (*text == '|')
            return false;
        if (!strchr(" \t_-/", *text))
            g_string_append_c(word, g_ascii_tolower(*text));
    }
    g_string_append_c(word, '|');
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        if (strstr(spellings[i], word->str)) {
            *outcome = (PtOutcome)i;
            return true;
        }
    }
    return false;
}
