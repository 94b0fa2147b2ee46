#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct PtPattern {
    pcre2_code *code;
    pcre2_match_data *match;
    bool jitted;
    const char *text;
    unsigned groups; /* in the latest match, with group 0 */
};

PtPattern *pt_pattern_new(const char *expression, GError **error)
{
    int fault = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)expression, PCRE2_ZERO_TERMINATED, 0, &fault, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR message[160];
        pcre2_get_error_message(fault, message, sizeof message);
        pt_error_set(error, PT_ERROR_USAGE, "bad pattern \"%s\": %s at character %zu", expression, (char *)message,
                     (size_t)offset);
        return NULL;
    }
    PtPattern *pattern = g_new0(PtPattern, 1);
    pattern->code = code;
    pattern->match = pcre2_match_data_create_from_pattern(code, NULL);
    pattern->jitted = pcre2_jit_compile(code, PCRE2_JIT_COMPLETE) == 0;
    return pattern;
}

PtPattern *pt_pattern_builtin(const char *expression)
{
    g_autoptr(GError) error = NULL;
    PtPattern *pattern = pt_pattern_new(expression, &error);
    g_assert_no_error(error);
    return pattern;
}

void pt_pattern_free(PtPattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    g_free(pattern);
}

bool pt_pattern_find(PtPattern *pattern, const char *text, size_t length)
{
    pattern->text = length ? text : "";
    PCRE2_SPTR subject = (PCRE2_SPTR)pattern->text;
    int groups = pattern->jitted ? pcre2_jit_match(pattern->code, subject, length, 0, 0, pattern->match, NULL)
                                 : pcre2_match(pattern->code, subject, length, 0, 0, pattern->match, NULL);
    pattern->groups = (unsigned)MAX(groups, 0);
    return groups > 0;
}

const char *pt_pattern_group(const PtPattern *pattern, unsigned group, size_t *length)
{
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(pattern->match);
    *length = 0;
    if (group >= pattern->groups || bounds[2 * group] == PCRE2_UNSET)
        return NULL;
    *length = bounds[2 * group + 1] - bounds[2 * group];
    return pattern->text + bounds[2 * group];
}
