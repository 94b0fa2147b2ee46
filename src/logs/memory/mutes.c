#include "logs/memory/mutes.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* A pattern that backtracks past this on a line does not match it, so no pattern can stall the analysis. */
#define MATCH_LIMIT 100000

struct PtMuteMatcher {
    GPtrArray *patterns;
    pcre2_match_data *match;
    pcre2_match_context *context;
};

static void free_pattern(void *pattern)
{
    pcre2_code_free(pattern);
}

static bool add_pattern(PtMuteMatcher *matcher, const char *pattern, GError **error)
{
    int code = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *compiled = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                                         PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &code, &offset, NULL);
    if (!compiled) {
        PCRE2_UCHAR message[160];
        pcre2_get_error_message(code, message, sizeof message);
        return pt_fail(error, PT_ERROR_USAGE, "the pattern '%s' is not a regular expression: %s, after %zu bytes",
                       pattern, (const char *)message, (size_t)offset);
    }
    pcre2_jit_compile(compiled, PCRE2_JIT_COMPLETE);
    g_ptr_array_add(matcher->patterns, compiled);
    return true;
}

PtMuteMatcher *pt_mute_matcher_new(const char *const *patterns, GError **error)
{
    g_autoptr(PtMuteMatcher) matcher = g_new(PtMuteMatcher, 1);
    matcher->patterns = g_ptr_array_new_with_free_func(free_pattern);
    matcher->match = pcre2_match_data_create(1, NULL);
    matcher->context = pcre2_match_context_create(NULL);
    pcre2_set_match_limit(matcher->context, MATCH_LIMIT);
    for (; patterns && *patterns; patterns++)
        if (!add_pattern(matcher, *patterns, error))
            return NULL;
    return g_steal_pointer(&matcher);
}

void pt_mute_matcher_free(PtMuteMatcher *matcher)
{
    if (!matcher)
        return;
    g_ptr_array_unref(matcher->patterns);
    pcre2_match_data_free(matcher->match);
    pcre2_match_context_free(matcher->context);
    g_free(matcher);
}

bool pt_mute_matches(PtMuteMatcher *matcher, const PtLine *line)
{
    for (guint i = 0; i < matcher->patterns->len; i++)
        if (pcre2_match(matcher->patterns->pdata[i], (PCRE2_SPTR)line->text, line->text_length, 0, 0, matcher->match,
                        matcher->context) >= 0)
            return true;
    return false;
}
