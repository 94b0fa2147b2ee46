#include "suites/names.h"

static const char *find_separator(const char *at, const char *end)
{
    for (; (at = memchr(at, ':', (size_t)(end - at))) && at + 1 < end; at++)
        if (at[1] == ':')
            return at;
    return NULL;
}

static bool is_go_test(PtSlice name)
{
    return pt_slice_starts(name, "Test") || pt_slice_starts(name, "Fuzz") || pt_slice_starts(name, "Benchmark");
}

size_t pt_test_function_length(const char *name, size_t length)
{
    const char *end = name + length, *separator = find_separator(name, end);
    const char *own = separator ? separator + 2 : name;
    bool has_subtests = separator && is_go_test((PtSlice){own, end});
    bool has_parameters = length && (end[-1] == ']' || end[-1] == ')');
    if (!has_subtests && !has_parameters)
        return length;
    for (const char *at = own + 1; at < end; at++)
        if ((has_parameters && (*at == '[' || *at == '(')) || (has_subtests && *at == '/'))
            return (size_t)(at - name) - (at[-1] == ' ');
    return length;
}

PtSlice pt_test_extension(const char *name, size_t length)
{
    static const char *const extensions[] = {"py",  "js",   "ts",     "jsx",   "tsx",   "mjs",  "cjs", "mts", "rb",
                                             "kt",  "java", "groovy", "scala", "class", "go",   "rs",  "cs",  "c",
                                             "cpp", "cc",   "php",    "sh",    "dart",  "bats", "t",   NULL};
    const char *separator = find_separator(name, name + length), *end = separator ? separator : name + length;
    const char *dot = memrchr(name, '.', (size_t)(end - name));
    bool is_known = dot && end - dot <= 7 && g_ascii_islower(pt_slice_peek((PtSlice){dot, end}, 1)) &&
                    pt_slice_is_any((PtSlice){dot + 1, end}, extensions);
    return is_known ? (PtSlice){dot, end} : (PtSlice){0};
}

static bool is_path(PtSlice text)
{
    return memchr(text.at, '/', pt_slice_length(text)) || pt_test_extension(text.at, pt_slice_length(text)).at;
}

/* Without a separator, "a.B.test" and "a.B" both give "a.B": a class starts with a capital, and a method rarely. */
static const char *end_of_class(PtSlice name)
{
    const char *hash = memchr(name.at, '#', pt_slice_length(name));
    const char *dot = memrchr(name.at, '.', pt_slice_length(name));
    if (hash)
        return hash;
    if (!dot)
        return name.at;
    return g_ascii_isupper(pt_slice_peek((PtSlice){dot, name.end}, 1)) ? name.end : dot;
}

void pt_test_append_file(GString *out, const char *name, size_t length)
{
    const char *separator = find_separator(name, name + length);
    PtSlice owner = {name, separator ? separator : name + pt_test_function_length(name, length)};
    if (is_path(owner)) {
        pt_slice_take(&owner, "./");
        g_string_append_len(out, owner.at, (gssize)pt_slice_length(owner));
        return;
    }
    if (!separator)
        owner.end = end_of_class(owner);
    for (const char *at = owner.at; at < owner.end && !pt_is_one_of(*at, "$+(["); at++)
        g_string_append_c(out, *at == '.' || *at == '\\' ? '/' : *at);
}
