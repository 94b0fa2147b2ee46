#include "cli/settings.h"

#include "base/ini.h"
#include "base/suggest.h"
#include "cli/options.h"

#include <glib/gstdio.h>
#include <string.h>

struct PtSettings {
    char *folder;
    GHashTable *values; /* "SECTION\nNAME" to its value, both names in their one spelling */
};

static char *plain_name(const char *name)
{
    return g_strdelimit(g_strstrip(g_ascii_strdown(name, -1)), "_", '-');
}

static bool section_covers(const char *section, const PtCommand *command)
{
    size_t length = strlen(section);
    return g_str_equal(section, "portent") ||
           (strncmp(command->name, section, length) == 0 && (!command->name[length] || command->name[length] == ' '));
}

static bool check_name(const char *section, const char *name, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    bool is_section = false;
    for (const PtCommand *const *command = pt_commands(); *command; command++) {
        if (!section_covers(section, *command))
            continue;
        is_section = true;
        g_autoptr(GPtrArray) options = pt_options_of(*command);
        for (guint i = 0; i < options->len; i++) {
            const PtOption *option = options->pdata[i];
            if (option->setting && g_str_equal(option->name, name))
                return true;
            if (option->setting)
                g_ptr_array_add(known, (gpointer)option->name);
        }
    }
    if (!is_section)
        return pt_fail(error, PT_ERROR_USAGE, "[%s] is not a command; use [portent] or a command's name", section);
    g_autofree char *hint = pt_suggest_hint(name, known, "");
    return pt_fail(error, PT_ERROR_USAGE, "[%s] has no setting \"%s\"%s", section, name, hint);
}

static bool read_section(PtSettings *settings, GKeyFile *file, const char *group, GError **error)
{
    g_autofree char *section = plain_name(group);
    g_auto(GStrv) keys = g_key_file_get_keys(file, group, NULL, NULL);
    for (char **key = keys; *key; key++) {
        g_autofree char *name = plain_name(*key);
        if (!check_name(section, name, error))
            return false;
        g_hash_table_insert(settings->values, g_strconcat(section, "\n", name, NULL), pt_ini_value(file, group, *key));
    }
    return true;
}

static bool read_file(PtSettings *settings, const char *path, GError **error)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0)
        return true;
    if (!S_ISREG(status.st_mode))
        return pt_fail(error, PT_ERROR_INPUT, "%s: settings must be a plain file; move this away", path);
    g_autoptr(GKeyFile) file = pt_ini_load(path, "portent", error);
    if (!file)
        return false;
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    for (char **group = groups; *group; group++) {
        if (!read_section(settings, file, *group, error)) {
            g_prefix_error(error, "%s: ", path);
            return false;
        }
    }
    return true;
}

PtSettings *pt_settings_load(const char *folder, GError **error)
{
    g_autoptr(PtSettings) settings = g_new0(PtSettings, 1);
    settings->folder = g_strdup(folder);
    settings->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

    g_autofree char *path = g_build_filename(folder, "portent.ini", NULL);
    return read_file(settings, path, error) ? g_steal_pointer(&settings) : NULL;
}

void pt_settings_free(PtSettings *settings)
{
    if (!settings)
        return;
    g_free(settings->folder);
    g_hash_table_unref(settings->values);
    g_free(settings);
}

char *pt_settings_lookup(const PtSettings *settings, const PtCommand *command, const PtOption *option)
{
    g_autofree char *family = g_strndup(command->name, strcspn(command->name, " "));
    const char *sections[] = {command->name, family, "portent"};
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        g_autofree char *key = g_strconcat(sections[i], "\n", option->name, NULL);
        const char *value = g_hash_table_lookup(settings->values, key);
        if (!value || !*value)
            continue;
        bool is_path = option->kind == PT_OPTION_FILE || g_strcmp0(option->value_name, "FILE") == 0;
        return is_path && !strstr(value, "://") ? g_canonicalize_filename(value, settings->folder) : g_strdup(value);
    }
    return NULL;
}
