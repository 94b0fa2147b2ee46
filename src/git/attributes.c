#include "git/attributes.h"

#include "base/compare.h"
#include "base/slice.h"
#include "base/unicode.h"
#include "git/objects.h"

#include <fnmatch.h>
#include <xxhash.h>

#define FILE_NAME ".gitattributes"
#define BLANKS " \t\r"

enum {
    MAX_FILE_SIZE = 1 << 20,
    MAX_LINE_BYTES = 2048, /* as in git */
};

typedef enum {
    UNSPECIFIED,
    SET,
    UNSET,
} State;

typedef struct {
    char *folder; /* "" or ends in a slash */
    GStrv parts;  /* of the pattern, between its slashes */
    bool anchored;
    State state;
} Rule;

struct PtAttributes {
    GArray *rules[PT_ATTRIBUTE_COUNT]; /* the weakest first */
    uint64_t digest;
};

static void clear_rule(void *rule)
{
    g_free(((Rule *)rule)->folder);
    g_strfreev(((Rule *)rule)->parts);
}

void pt_attributes_free(PtAttributes *attributes)
{
    if (!attributes)
        return;
    for (int i = 0; i < PT_ATTRIBUTE_COUNT; i++)
        g_array_unref(attributes->rules[i]);
    g_free(attributes);
}

uint64_t pt_attributes_digest(const PtAttributes *attributes)
{
    return attributes->digest;
}

static PtSlice take_word(PtSlice *line)
{
    pt_slice_skip(line, BLANKS);
    const char *start = line->at;
    while (line->at < line->end && !pt_is_one_of(*line->at, BLANKS))
        line->at++;
    return (PtSlice){start, line->at};
}

static char *take_pattern(PtSlice *line)
{
    if (!pt_slice_take(line, "\"")) {
        PtSlice word = take_word(line);
        return pt_slice_dup(word);
    }
    const char *start = line->at;
    while (line->at < line->end && *line->at != '"')
        line->at += *line->at == '\\' && pt_slice_length(*line) > 1 ? 2 : 1;
    g_autofree char *quoted = g_strndup(start, (size_t)(line->at - start));
    return pt_slice_take(line, "\"") ? g_strcompress(quoted) : g_strdup("");
}

static void add_line(PtAttributes *attributes, const char *folder, PtSlice line)
{
    static const char *const names[PT_ATTRIBUTE_COUNT] = {"linguist-vendored", "linguist-generated"};
    pt_slice_skip(&line, BLANKS);
    if (pt_slice_starts(line, "#") || pt_slice_starts(line, "[attr]") || pt_slice_length(line) >= MAX_LINE_BYTES)
        return;
    g_autofree char *pattern = take_pattern(&line);
    for (PtSlice word; *pattern && pt_slice_length(word = take_word(&line));) {
        State state = pt_slice_take(&word, "!")                                    ? UNSPECIFIED
                      : pt_slice_take(&word, "-") || pt_slice_ends(word, "=false") ? UNSET
                                                                                   : SET;
        const char *value = pt_slice_find(word, "=");
        for (int i = 0; i < PT_ATTRIBUTE_COUNT; i++) {
            if (!pt_slice_is((PtSlice){word.at, value ? value : word.end}, names[i]))
                continue;
            Rule rule = {g_strdup(folder), g_strsplit(pattern + (*pattern == '/'), "/", -1),
                         strchr(pattern, '/') != NULL, state};
            g_array_append_val(attributes->rules[i], rule);
            g_autofree char *text = g_strdup_printf("%d %d %s\n%s", i, state, folder, pattern);
            attributes->digest = XXH3_64bits_withSeed(text, strlen(text), attributes->digest);
        }
    }
}

/* Appends each file's object name to `objects`, and returns their folders. An unborn HEAD has none. */
static GPtrArray *find_files(const PtRepo *repo, GString *objects)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(PtGit) git =
        pt_git_start(repo, PT_GIT_SEALED, PT_GIT_ARGUMENTS("ls-tree", "-r", "-z", "--full-tree", "HEAD"), NULL, NULL);
    for (const char *entry; git && (entry = pt_git_read_until(git, '\0'));) {
        const char *tab = strchr(entry, '\t');
        if (!tab || !g_str_has_prefix(entry, "100") ||
            !(g_str_equal(tab + 1, FILE_NAME) || g_str_has_suffix(tab, "/" FILE_NAME)))
            continue;
        const char *object = memrchr(entry, ' ', (size_t)(tab - entry));
        if (!object)
            continue;
        g_string_append_c(g_string_append_len(objects, object + 1, tab - object - 1), '\n');
        g_ptr_array_add(folders, g_strndup(tab + 1, strlen(tab + 1) - strlen(FILE_NAME)));
    }
    return folders;
}

static int by_depth(gconstpointer a, gconstpointer b)
{
    size_t left = strlen(((const Rule *)a)->folder), right = strlen(((const Rule *)b)->folder);
    return PT_COMPARE(left, right);
}

PtAttributes *pt_attributes_read(const PtRepo *repo, GError **error)
{
    g_autoptr(PtAttributes) attributes = g_new0(PtAttributes, 1);
    for (int i = 0; i < PT_ATTRIBUTE_COUNT; i++)
        g_array_set_clear_func(attributes->rules[i] = g_array_new(FALSE, FALSE, sizeof(Rule)), clear_rule);
    g_autoptr(GString) objects = g_string_new(NULL), text = g_string_new(NULL);
    g_autoptr(GPtrArray) folders = find_files(repo, objects);
    if (!folders->len)
        return g_steal_pointer(&attributes);
    g_autoptr(PtGit) git = pt_objects_start_fetching(repo, objects, error);
    if (!git)
        return NULL;
    for (guint i = 0; i < folders->len; i++) {
        pt_objects_next(git, MAX_FILE_SIZE, text);
        size_t mark = g_str_has_prefix(text->str, PT_BYTE_ORDER_MARK) ? strlen(PT_BYTE_ORDER_MARK) : 0;
        for (const char *at = text->str + mark, *end; *at; at = end + (*end != '\0'))
            add_line(attributes, folders->pdata[i], (PtSlice){at, end = strchrnul(at, '\n')});
    }
    for (int i = 0; i < PT_ATTRIBUTE_COUNT; i++)
        g_array_sort(attributes->rules[i], by_depth); /* stable */
    return pt_git_finish(git, true, error) ? g_steal_pointer(&attributes) : NULL;
}

/* "**" stands for any number of folders or, at the end, for all that is inside. */
static bool parts_match(char **pattern, char **path)
{
    char **after_stars = NULL, **retry = NULL;
    while (*path) {
        if (*pattern && g_str_equal(*pattern, "**")) {
            if (!*++pattern)
                return true;
            after_stars = pattern;
            retry = path;
        } else if (*pattern && fnmatch(*pattern, *path, 0) == 0) {
            pattern++;
            path++;
        } else if (after_stars) {
            pattern = after_stars;
            path = ++retry;
        } else {
            return false;
        }
    }
    return !*pattern;
}

static bool rule_matches(const Rule *rule, const char *path)
{
    if (!g_str_has_prefix(path, rule->folder))
        return false;
    const char *slash = strrchr(path, '/');
    if (!rule->anchored)
        return fnmatch(rule->parts[0], slash ? slash + 1 : path, 0) == 0;
    g_auto(GStrv) parts = g_strsplit(path + strlen(rule->folder), "/", -1);
    return parts_match(rule->parts, parts);
}

bool pt_attributes_hold(const PtAttributes *attributes, PtAttribute attribute, const char *path, bool guess)
{
    const GArray *rules = attributes->rules[attribute];
    for (guint i = rules->len; i--;) {
        const Rule *rule = &g_array_index(rules, Rule, i);
        if (rule_matches(rule, path))
            return rule->state == UNSPECIFIED ? guess : rule->state == SET;
    }
    return guess;
}
