#include "suites/order/paths.h"

#include "base/slice.h"

enum {
    MAX_LIKENED = 32, /* a wider change is like every test */
    OWN = 1,
    SUBJECT,
    FOLDER
};

struct PtChangedPaths {
    GHashTable *keys;
    uint64_t words[MAX_LIKENED];
    unsigned likened;
};

static uint32_t fold(uint32_t hash, PtSlice text)
{
    for (const char *at = text.at; at < text.end; at++)
        hash = (hash ^ (guchar)(*at | 0x20)) * 16777619U + 1;
    return hash;
}

static bool is_filler(PtSlice word)
{
    static const char *const fillers[] = {"test", "tests", "spec", "specs", "case", "it", "__tests__",
                                          "src",  "lib",   "main", "unit",  "java", ".",  NULL};
    return pt_slice_is_any(word, fillers);
}

/* Takes "HTTP" from "HTTPClient" and "http" from "_http_client". */
static PtSlice take_word(PtSlice *text)
{
    while (text->at < text->end && !g_ascii_isalpha(*text->at))
        text->at++;
    PtSlice word = pt_slice_take_run(text, G_ASCII_UPPER);
    if (pt_slice_length(word) > 1 && g_ascii_islower(pt_slice_peek(*text, 0)))
        text->at = --word.end;
    else
        word.end = pt_slice_take_run(text, G_ASCII_LOWER).end;
    return word;
}

static PtSlice take_last_part(PtSlice *path)
{
    PtSlice part = {path->end, path->end};
    while (part.at > path->at && !pt_is_one_of(part.at[-1], "/\\"))
        part.at--;
    path->end = part.at > path->at ? part.at - 1 : part.at;
    return part;
}

PtPathKeys pt_path_keys(const char *path)
{
    PtPathKeys keys = {0};
    if (!path)
        return keys;
    PtSlice rest = {path, path + strlen(path)};
    PtSlice stem = take_last_part(&rest);
    const char *extension = memrchr(stem.at, '.', pt_slice_length(stem));
    if (extension && extension > stem.at)
        stem.end = extension;
    const char *inner_class = pt_slice_find(stem, "$");
    if (inner_class)
        stem.end = inner_class;
    keys.stem = fold(0, stem);
    while (stem.at < stem.end) {
        PtSlice word = take_word(&stem);
        if (word.at == word.end || is_filler(word))
            continue;
        keys.subject = fold(keys.subject, word);
        keys.words |= UINT64_C(1) << (fold(0, word) * 2654435761U >> 26);
    }
    while (rest.at < rest.end && !keys.folder) {
        PtSlice folder = take_last_part(&rest);
        keys.folder = is_filler(folder) ? 0 : fold(0, folder);
    }
    return keys;
}

static gpointer tagged(uint64_t tag, uint32_t key)
{
    return GSIZE_TO_POINTER(tag << 32 | key);
}

PtChangedPaths *pt_changed_paths_index(const GPtrArray *paths)
{
    PtChangedPaths *changed = g_new0(PtChangedPaths, 1);
    changed->keys = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < paths->len; i++) {
        PtPathKeys keys = pt_path_keys(paths->pdata[i]);
        g_hash_table_add(changed->keys, tagged(OWN, keys.stem));
        g_hash_table_add(changed->keys, tagged(SUBJECT, keys.subject));
        g_hash_table_add(changed->keys, tagged(FOLDER, keys.folder));
        /* Go reports a test's package, which is a folder, and not its file. */
        if (g_str_has_suffix(paths->pdata[i], "_test.go"))
            g_hash_table_add(changed->keys, tagged(OWN, keys.folder));
        if (keys.words && changed->likened < MAX_LIKENED)
            changed->words[changed->likened++] = keys.words;
    }
    return changed;
}

void pt_changed_paths_free(PtChangedPaths *changed)
{
    if (!changed)
        return;
    g_hash_table_unref(changed->keys);
    g_free(changed);
}

static bool holds(const PtChangedPaths *changed, uint64_t tag, uint32_t key)
{
    return key && g_hash_table_contains(changed->keys, tagged(tag, key));
}

PtCloseness pt_changed_paths_compare(const PtChangedPaths *changed, const PtPathKeys *test)
{
    int shared = 0;
    for (unsigned i = 0; i < changed->likened; i++)
        if (changed->words[i] & test->words)
            shared = MAX(shared, __builtin_popcountll(changed->words[i] & test->words));
    bool own = holds(changed, OWN, test->stem);
    return (PtCloseness){.own = own,
                         .subject = !own && holds(changed, SUBJECT, test->subject),
                         .folder = holds(changed, FOLDER, test->folder) || holds(changed, FOLDER, test->stem),
                         .likeness = shared ? (float)shared / (float)__builtin_popcountll(test->words) : 0};
}
