#include "server/work/channels.h"

#include "base/ini.h"

#define ANY_PROJECT "*"

static void free_channels(void *data)
{
    PtProjectChannels *channels = data;
    g_clear_pointer(&channels->plan.channels, g_ptr_array_unref);
    g_hash_table_unref(channels->settings);
    g_free(channels);
}

static bool check_channel(const char *project, const char *name, GError **error)
{
    if (g_strv_contains(PT_NAMES("annotations", "summary", "slack-author"), name))
        return pt_fail(error, PT_ERROR_USAGE, "only a job can send to %s; give it `--notify %s`", name, name);
    /* Request 5 of one project must not get the verdict of another's request 5. */
    if (g_str_equal(project, ANY_PROJECT) && g_strv_contains(PT_NAMES("comment", "gerrit"), name))
        return pt_fail(error, PT_ERROR_USAGE, "%s needs the section of one project", name);
    return true;
}

static bool read_section(GKeyFile *file, const char *project, PtProjectChannels *channels, GError **error)
{
    g_auto(GStrv) keys = g_key_file_get_keys(file, project, NULL, NULL);
    for (char **key = keys; *key; key++)
        g_hash_table_insert(channels->settings, g_strdelimit(g_ascii_strup(*key, -1), "-", '_'),
                            pt_ini_value(file, project, *key));
    const char *names = g_hash_table_lookup(channels->settings, "NOTIFY");
    if (!names)
        return pt_fail(error, PT_ERROR_USAGE, "name its channels, as in notify = comment, slack");
    channels->plan.channels = pt_delivery_channels(PT_NAMES(names), error);
    for (guint i = 0; !*error && i < channels->plan.channels->len; i++)
        check_channel(project, ((const PtChannelKind *)channels->plan.channels->pdata[i])->name, error);
    return !*error;
}

GHashTable *pt_channels_load(const char *path, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GKeyFile) file = pt_ini_load(path, NULL, &failure);
    if (!file) {
        pt_error_set(error, PT_ERROR_USAGE, "%s", failure->message);
        return NULL;
    }
    g_autoptr(GHashTable) all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_channels);
    g_auto(GStrv) projects = g_key_file_get_groups(file, NULL);
    for (char **project = projects; *project; project++) {
        PtProjectChannels *channels = g_new0(PtProjectChannels, 1);
        channels->settings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        g_hash_table_insert(all, g_strdup(*project), channels);
        if (!read_section(file, *project, channels, &failure)) {
            pt_error_set(error, PT_ERROR_USAGE, "%s: [%s]: %s", path, *project, failure->message);
            return NULL;
        }
    }
    return g_steal_pointer(&all);
}

const PtProjectChannels *pt_channels_find(GHashTable *channels, const char *project)
{
    const PtProjectChannels *found = channels ? g_hash_table_lookup(channels, project) : NULL;
    if (channels && !found)
        found = g_hash_table_lookup(channels, ANY_PROJECT);
    return found && found->plan.channels->len ? found : NULL;
}
