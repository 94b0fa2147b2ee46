#include "providers/secret.h"

#include "base/file.h"

#include <string.h>

enum {
    MAX_FILE_BYTES = 64 << 10
};

static GPrivate own_settings;

void pt_service_use_settings(GHashTable *settings)
{
    g_private_set(&own_settings, settings);
}

static const char *look_up(const char *variable)
{
    GHashTable *settings = g_private_get(&own_settings);
    return settings ? g_hash_table_lookup(settings, variable) : g_getenv(variable);
}

bool pt_secret_find(const char *const *variables, char **secret, GError **error)
{
    *secret = NULL;
    for (; *variables && !*secret; variables++) {
        g_autofree char *file_variable = g_strconcat(*variables, "_FILE", NULL);
        const char *path = look_up(file_variable);
        g_autofree char *value = g_strdup(look_up(*variables));
        if (!(value && *value) && path && *path) {
            g_autoptr(GString) text = pt_file_read(path, "secret", MAX_FILE_BYTES, NULL);
            /* The path is left out: people put the token itself there by mistake. */
            if (!text)
                return pt_fail(error, PT_ERROR_USAGE,
                               "cannot read the file that %s names; give the path of a file of at most %d KB",
                               file_variable, MAX_FILE_BYTES >> 10);
            g_free(value);
            value = g_strdup(text->str);
        }
        if (value && *g_strstrip(value))
            *secret = g_steal_pointer(&value);
    }
    return true;
}

char *pt_secret_require(const char *const *variables, GError **error)
{
    char *secret = NULL;
    if (pt_secret_find(variables, &secret, error) && !secret)
        pt_error_set(error, PT_ERROR_DENIED, "set %s or %s_FILE", *variables, *variables);
    return secret;
}

char *pt_secret_bearer_header(const char *token)
{
    return token ? g_strconcat("Authorization: Bearer ", token, NULL) : NULL;
}

char *pt_secret_basic_header(const char *user, const char *password)
{
    g_autofree char *pair = g_strconcat(user, ":", password, NULL);
    g_autofree char *encoded = g_base64_encode((const guchar *)pair, strlen(pair));
    return g_strconcat("Authorization: Basic ", encoded, NULL);
}

const char *pt_service_setting(const char *const *variables)
{
    for (; *variables; variables++) {
        const char *value = look_up(*variables);
        if (value && *value)
            return value;
    }
    return NULL;
}
