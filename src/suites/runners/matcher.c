/* A name's key has one mark for every separator, so that "a/b.py::C::test" and "a.b.C::test" are equal. Keys are
 * chained by their last two parts; along a chain, an equal key wins, else the only one that ends like ours. */
#include "suites/runners/matcher.h"

#include "base/slice.h"
#include "base/table/interner.h"
#include "suites/names.h"

#define MARK '\n'
#define NONE UINT32_MAX
/* Past this many tests that end alike, only an equal key is found. */
#define LONGEST_CHAIN 64

struct PtMatcher {
    PtInterner keys, tails;
    GArray *owners;   /* per key: the first name that has it */
    GArray *previous; /* per key: the next along its chain */
    GArray *newest;   /* per tail: where its chain starts */
    uint32_t count;
    GString *key;
};

PtMatcher *pt_matcher_new(void)
{
    PtMatcher *matcher = g_new0(PtMatcher, 1);
    matcher->owners = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    matcher->previous = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    matcher->newest = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    matcher->key = g_string_new(NULL);
    return matcher;
}

void pt_matcher_free(PtMatcher *matcher)
{
    if (!matcher)
        return;
    pt_interner_clear(&matcher->keys);
    pt_interner_clear(&matcher->tails);
    g_array_unref(matcher->owners);
    g_array_unref(matcher->previous);
    g_array_unref(matcher->newest);
    g_string_free(matcher->key, TRUE);
    g_free(matcher);
}

/* Parameters stay as they are. */
static void make_key(GString *key, const char *name, size_t length)
{
    const char *parameters = name + pt_test_function_length(name, length);
    PtSlice extension = pt_test_extension(name, length);
    char *out = g_string_set_size(key, length)->str;
    for (const char *at = name; at < name + length; at++)
        if (at == extension.at)
            at = extension.end - 1;
        else if (at >= parameters || !pt_is_one_of(*at, "./\\:#$+"))
            *out++ = *at;
        else if (out > key->str && out[-1] != MARK)
            *out++ = MARK;
    g_string_truncate(key, (gsize)(out - key->str));
}

static const char *tail_of(const GString *key, int parts)
{
    const char *at = key->str + key->len;
    while (at && parts--)
        at = memrchr(key->str, MARK, (size_t)(at - key->str));
    return at ? at + 1 : key->str;
}

void pt_matcher_add(PtMatcher *matcher, const char *name)
{
    GString *key = matcher->key;
    make_key(key, name, strlen(name));
    uint32_t index = matcher->count++, code = pt_interner_add(&matcher->keys, key->str, key->len);
    if (code < matcher->owners->len)
        return;
    const char *tail = tail_of(key, 2);
    uint32_t chain = pt_interner_add(&matcher->tails, tail, strlen(tail)), none = NONE;
    if (chain == matcher->newest->len)
        g_array_append_val(matcher->newest, none);
    uint32_t *newest = &g_array_index(matcher->newest, uint32_t, chain);
    g_array_append_val(matcher->owners, index);
    g_array_append_vals(matcher->previous, newest, 1);
    *newest = code;
}

static bool ends_with_parts(const char *longer, const char *shorter)
{
    size_t size = strlen(longer), end = strlen(shorter);
    return size > end && longer[size - end - 1] == MARK && strcmp(longer + size - end, shorter) == 0;
}

/* The longest key that ours ends with, else the only key that ends with ours. */
static uint32_t find_by_ending(const PtMatcher *matcher)
{
    const GString *key = matcher->key;
    uint32_t code, found = NONE;
    for (const char *at = key->str; (at = strchr(at, MARK));)
        if (at++, pt_interner_find(&matcher->keys, at, strlen(at), &code))
            return code;
    const char *tail = tail_of(key, 2);
    if (!pt_interner_find(&matcher->tails, tail, strlen(tail), &code))
        return NONE;
    code = g_array_index(matcher->newest, uint32_t, code);
    for (int steps = 0; code != NONE; code = g_array_index(matcher->previous, uint32_t, code)) {
        bool fits = ends_with_parts(matcher->keys.values[code], key->str);
        if (++steps > LONGEST_CHAIN || (fits && found != NONE))
            return NONE;
        found = fits ? code : found;
    }
    return found;
}

bool pt_matcher_find(PtMatcher *matcher, const char *name, size_t length, uint32_t *index)
{
    make_key(matcher->key, name, length);
    uint32_t code;
    if (!pt_interner_find(&matcher->keys, matcher->key->str, matcher->key->len, &code))
        code = find_by_ending(matcher);
    if (code != NONE)
        *index = g_array_index(matcher->owners, uint32_t, code);
    return code != NONE;
}
