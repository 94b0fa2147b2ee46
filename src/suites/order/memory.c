#include "suites/order/memory.h"

#include "learn/sort.h"

#include <xxhash.h>

enum {
    RANDOM_BIRTH_BUILDS = 5,
    RANDOM_GRACE_BUILDS = 3,
    TRIM_EVERY = 8
};

static void start_tests(PtSuiteMemory *memory)
{
    memory->tests = g_array_new(FALSE, FALSE, sizeof(PtKnownTest));
    memory->families = g_array_new(FALSE, TRUE, sizeof(PtFamily));
    g_array_set_size(memory->families, 1);
    memory->test_index = g_hash_table_new(NULL, NULL);
    memory->family_index = g_hash_table_new(NULL, NULL);
    memory->strings = g_string_chunk_new(1 << 16);
}

static void free_tests(PtSuiteMemory *memory)
{
    g_array_unref(memory->tests);
    g_array_unref(memory->families);
    g_hash_table_unref(memory->test_index);
    g_hash_table_unref(memory->family_index);
    g_string_chunk_free(memory->strings);
}

PtSuiteMemory *pt_suite_memory_new(void)
{
    PtSuiteMemory *memory = g_new0(PtSuiteMemory, 1);
    start_tests(memory);
    memory->links = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    memory->samples = g_ptr_array_new_with_free_func(g_free);
    return memory;
}

void pt_suite_memory_free(PtSuiteMemory *memory)
{
    if (!memory)
        return;
    free_tests(memory);
    g_hash_table_unref(memory->links);
    g_ptr_array_unref(memory->samples);
    g_free(memory);
}

static uint64_t key_of(const char *text)
{
    return XXH3_64bits(text, strlen(text));
}

static uint32_t look_up(GHashTable *index, uint64_t key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(index, GSIZE_TO_POINTER(key)));
}

uint32_t pt_suite_memory_intern_family(PtSuiteMemory *memory, uint64_t key)
{
    uint32_t index = key ? look_up(memory->family_index, key) : 0;
    if (index || !key)
        return index;
    index = memory->families->len;
    g_array_set_size(memory->families, index + 1);
    pt_family(memory, index)->key = key;
    g_hash_table_insert(memory->family_index, GSIZE_TO_POINTER(key), GUINT_TO_POINTER(index));
    return index;
}

uint32_t pt_suite_memory_intern(PtSuiteMemory *memory, const char *name, const char *file)
{
    uint64_t key = key_of(name);
    uint32_t known = look_up(memory->test_index, key);
    if (known)
        return known - 1;

    PtKnownTest test = {.key = key, .name = g_string_chunk_insert(memory->strings, name)};
    const PtKnownTest *previous = memory->tests->len ? pt_known_test(memory, memory->tests->len - 1) : NULL;
    if (previous && g_strcmp0(previous->file, file) == 0) {
        test.file = previous->file;
        test.path = previous->path;
    } else if (file) {
        test.file = g_string_chunk_insert(memory->strings, file);
        test.path = pt_path_keys(file);
    }
    PtFamilyKeys families = pt_family_keys(name, file);
    test.numbered = families.numbered;
    for (unsigned level = 0; level < PT_FAMILY_LEVELS; level++)
        test.families[level] = pt_suite_memory_intern_family(memory, families.keys[level]);
    g_array_append_val(memory->tests, test);
    g_hash_table_insert(memory->test_index, GSIZE_TO_POINTER(key), GUINT_TO_POINTER(memory->tests->len));
    return memory->tests->len - 1;
}

PtFileLinks *pt_suite_memory_links(const PtSuiteMemory *memory, const char *path, bool create)
{
    gpointer key = GSIZE_TO_POINTER(key_of(path));
    PtFileLinks *links = g_hash_table_lookup(memory->links, key);
    if (!links && create) {
        links = g_new0(PtFileLinks, 1);
        g_hash_table_insert(memory->links, key, links);
    }
    return links;
}

bool pt_suite_memory_is_random(const PtSuiteMemory *memory, const PtKnownTest *test)
{
    if (test->numbered || test->past.first_build != test->past.last_build)
        return false;
    for (unsigned level = 0; level <= PT_FAMILY_FILE; level++) {
        const PtFamilyPast *family = &pt_family(memory, test->families[level])->past;
        if (family->birth_builds >= RANDOM_BIRTH_BUILDS && family->returns < family->births / 5)
            return true;
    }
    return false;
}

static bool is_spent(const PtSuiteMemory *memory, uint32_t index)
{
    const PtKnownTest *test = pt_known_test(memory, index);
    return test->past.last_build + RANDOM_GRACE_BUILDS <= memory->past.builds &&
           pt_suite_memory_is_random(memory, test) &&
           pt_family(memory, test->families[PT_FAMILY_FUNCTION])->elder != index + 1;
}

/* Starts anew with the tests that `ages` lists, so that the names and families of the others go too. */
static void keep_tests(PtSuiteMemory *memory, const PtKeyed *ages, size_t count)
{
    PtSuiteMemory *old = g_memdup2(memory, sizeof *memory);
    start_tests(memory);
    for (size_t i = 0; i < count; i++) {
        const PtKnownTest *was = pt_known_test(old, ages[i].payload);
        uint32_t index = pt_suite_memory_intern(memory, was->name, was->file);
        PtKnownTest *test = pt_known_test(memory, index);
        test->past = was->past;
        for (unsigned level = 0; level < PT_FAMILY_LEVELS; level++) {
            const PtFamily *from = pt_family(old, was->families[level]);
            PtFamily *to = pt_family(memory, test->families[level]);
            to->past = from->past;
            if (from->elder == ages[i].payload + 1)
                to->elder = index + 1;
        }
    }
    free_tests(old);
    g_free(old);
}

static void trim_tests(PtSuiteMemory *memory)
{
    g_autofree PtKeyed *ages = g_new(PtKeyed, memory->tests->len);
    size_t count = 0;
    for (uint32_t i = 0; i < memory->tests->len; i++)
        if (!is_spent(memory, i))
            ages[count++] = (PtKeyed){memory->past.builds - pt_known_test(memory, i)->past.last_build, i};
    if (count > PT_MEMORY_MAX_TESTS) {
        pt_sort_keyed(ages, count);
        count = PT_MEMORY_MAX_TESTS - PT_MEMORY_MAX_TESTS / 8;
    }
    /* Starting anew is worth its cost only if it frees a good share. */
    if (count <= memory->tests->len - memory->tests->len / 8 && count < memory->tests->len)
        keep_tests(memory, ages, count);
}

static gboolean is_older(G_GNUC_UNUSED gpointer key, gpointer links, gpointer build)
{
    return ((const PtFileLinks *)links)->last_build < GPOINTER_TO_UINT(build);
}

void pt_suite_memory_trim(PtSuiteMemory *memory)
{
    if (memory->past.builds % TRIM_EVERY == 0 || memory->tests->len > PT_MEMORY_MAX_TESTS)
        trim_tests(memory);
    for (uint32_t age = memory->past.builds; g_hash_table_size(memory->links) > PT_MEMORY_MAX_FILES && age;) {
        age = age * 3 / 4;
        g_hash_table_foreach_remove(memory->links, is_older, GUINT_TO_POINTER(memory->past.builds - age));
    }
}
