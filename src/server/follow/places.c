#include "server/follow/places.h"

#include "providers/ci/ci.h"

#include <inttypes.h>

/* One part of a path that no server reads as more than a name: no dots alone, no ";", and no encoded "." "/" or "\". */
#define NAME "(?!\\.+/)(?:[\\w.~!$&'()*+,=:@-]|%(?!2[EeFf]|5[Cc]|3[Bb]|[01])[[:xdigit:]]{2})++"

enum {
    MAX_PATH_BYTES = 1000
};

static void free_place(void *data)
{
    PtFollowedPlace *place = data;
    g_free(place->project);
    g_free(place->origin);
    g_free(place->path);
    g_free(place);
}

static PtFollowedPlace *parse_place(const char *text)
{
    const char *sign = pt_ci_is_address(text) ? NULL : strchr(text, '=');
    const char *url = sign ? sign + 1 : text;
    g_autoptr(GUri) uri = pt_ci_is_address(url) && sign != text ? g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL) : NULL;
    if (!uri || !*g_uri_get_host(uri) || g_uri_get_userinfo(uri))
        return NULL;
    GString *path = g_string_new(g_uri_get_path(uri));
    g_string_replace(path, " ", "%20", 0);
    if (!g_str_has_suffix(path->str, "/"))
        g_string_append_c(path, '/');
    PtFollowedPlace *place = g_new(PtFollowedPlace, 1);
    *place = (PtFollowedPlace){.project = sign ? g_strndup(text, sign - text) : g_strdup("default"),
                               .origin = g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri), NULL,
                                                    g_uri_get_host(uri), g_uri_get_port(uri), "", NULL, NULL),
                               .path = g_string_free(path, FALSE)};
    return place;
}

GPtrArray *pt_places_parse(const char *const *texts, GError **error)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(free_place);
    for (const char *const *text = texts; *text; text++) {
        PtFollowedPlace *place = parse_place(*text);
        if (!place) {
            pt_error_set(error, PT_ERROR_USAGE,
                         "--follow takes [PROJECT=]URL with no password, such as shop=https://gitlab.com/acme/shop");
            return NULL;
        }
        g_ptr_array_add(places, place);
    }
    return g_steal_pointer(&places);
}

static bool holds(const PtFollowedPlace *place, const char *project, const char *address)
{
    return g_str_equal(place->project, project) && g_str_has_prefix(address, place->origin) &&
           g_str_has_prefix(address + strlen(place->origin), place->path);
}

bool pt_places_hold(const GPtrArray *places, const char *project, const char *address)
{
    for (guint i = 0; i < places->len; i++)
        if (holds(places->pdata[i], project, address))
            return true;
    return false;
}

/* The first group of `pattern` in `path` with a final slash, or NULL. */
static char *take_path(const char *pattern, const char *path)
{
    if (!path || strlen(path) > MAX_PATH_BYTES)
        return NULL;
    g_autofree char *text = g_strconcat(path, g_str_has_suffix(path, "/") ? "" : "/", NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

char *pt_places_find_gitlab_job(const GPtrArray *places, const char *project, const char *home_page, gint64 job)
{
    g_autofree char *path = take_path("^https?://[^/]+(/(?:(?!-/)" NAME "/){2,})$", home_page);
    for (guint i = 0; path && job > 0 && i < places->len; i++) {
        const PtFollowedPlace *place = places->pdata[i];
        g_autofree char *address = g_strdup_printf("%s%s-/jobs/%" PRId64, place->origin, path, job);
        if (holds(place, project, address))
            return g_steal_pointer(&address);
    }
    return NULL;
}

char *pt_places_find_jenkins_build(const GPtrArray *places, const char *project, const char *build_path)
{
    /* A matrix leg stands between its job and the build's number. */
    g_autofree char *path =
        take_path("^(?:view/[^/]+/)*((?:job/" NAME "/)+(?:(?=[^/]*(?:=|%3D))" NAME "/)?\\d+/)$", build_path);
    for (guint i = 0; path && i < places->len; i++) {
        const PtFollowedPlace *place = places->pdata[i];
        const char *job = strstr(place->path, "/job/");
        int root = (int)(job ? (size_t)(job + 1 - place->path) : strlen(place->path));
        g_autofree char *address = g_strdup_printf("%s%.*s%s", place->origin, root, place->path, path);
        if (holds(place, project, address))
            return g_steal_pointer(&address);
    }
    return NULL;
}
