#include "base/embedded.h"
#include "suites/runners/runner.h"

const PtRunner *pt_runner_find(const char *name)
{
    static const PtRunner *const runners[] = {&pt_runner_pytest, &pt_runner_jest,    &pt_runner_go,
                                              &pt_runner_ctest,  &pt_runner_maven,   &pt_runner_gradle,
                                              &pt_runner_rspec,  &pt_runner_nextest, &pt_runner_dotnet};
    for (size_t i = 0; i < G_N_ELEMENTS(runners); i++)
        if (g_strcmp0(runners[i]->name, name) == 0)
            return runners[i];
    return NULL;
}

const char *pt_runner_list_command(const PtRunner *runner)
{
    return (runner ? runner : &pt_runner_plain)->list_command;
}

const char *pt_runner_adapter(const PtRunner *runner)
{
    return runner && runner->adapter ? pt_embedded_find(runner->adapter)->start : NULL;
}

static void free_group(void *data)
{
    PtTestGroup *group = data;
    g_free(group->name);
    g_ptr_array_unref(group->tests);
    g_free(group);
}

/* Sets `name` to the group of `id`, and returns the test. */
static const char *split_id(const char *id, GString *name)
{
    size_t length = strcspn(id, " ");
    g_string_append_len(g_string_truncate(name, 0), id, (gssize)length);
    return id + length + (id[length] == ' ');
}

GPtrArray *pt_listing_groups(const PtListing *listing, const uint32_t *chosen, size_t count)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(free_group);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        const char *test = split_id(pt_listing_test(listing, chosen[i])->id, name);
        PtTestGroup *group = g_hash_table_lookup(by_name, name->str);
        if (!group) {
            group = g_new(PtTestGroup, 1);
            *group = (PtTestGroup){g_strdup(name->str), g_ptr_array_new(), 0};
            g_ptr_array_add(groups, group);
            g_hash_table_insert(by_name, group->name, group);
        }
        g_ptr_array_add(group->tests, (void *)test);
    }
    for (size_t i = 0; i < pt_listing_count(listing); i++) {
        split_id(pt_listing_test(listing, i)->id, name);
        PtTestGroup *group = g_hash_table_lookup(by_name, name->str);
        if (group)
            group->listed++;
    }
    return groups;
}

void pt_append_grouped_name(GString *out, const char *id)
{
    g_autoptr(GString) group = g_string_new(NULL);
    const char *test = split_id(id, group);
    g_string_append_printf(out, "%s::%s", group->str, test);
}

void pt_append_escaped(GString *out, const char *text, const char *special)
{
    for (; *text; text++) {
        if (strchr(special, *text))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *text);
    }
}
