#include "logs/runs/mutes.h"

#include <string.h>

enum {
    LONGEST_PATTERN = 1024
};

/* Users paste a line, so nothing in it is special but `*`, and its numbers and spacing may vary. */
static char *to_regex(const PtMute *mute)
{
    if (mute->regex)
        return g_strdup(mute->pattern);
    g_autofree char *text = g_strstrip(g_strdup(mute->pattern));
    GString *regex = g_string_new(NULL);
    const char *at = text + strspn(text, "*");
    bool in_group = false;
    while (*at) {
        if (*at == '*') { /* an atomic group per part keeps the search linear */
            g_string_append(regex, in_group ? ")(?>.*?" : "(?>.*?");
            in_group = true;
            at += strspn(at, "*");
        } else if (g_ascii_isdigit(*at)) {
            g_string_append(regex, "[0-9]++");
            at += strspn(at, "0123456789");
        } else if (*at == ' ' || *at == '\t') {
            g_string_append(regex, "\\s++");
            at += strspn(at, " \t");
        } else {
            if (g_ascii_ispunct(*at))
                g_string_append_c(regex, '\\');
            g_string_append_c(regex, *at++);
        }
    }
    if (in_group)
        g_string_append_c(regex, ')');
    return g_string_free(regex, FALSE);
}

static bool check_pattern(const PtMute *mute, GError **error)
{
    if (strlen(mute->pattern) > LONGEST_PATTERN)
        return pt_fail(error, PT_ERROR_LIMIT, "a pattern may have at most %d bytes; give a part of the line",
                       LONGEST_PATTERN);
    if (!g_utf8_validate(mute->pattern, -1, NULL) || strpbrk(mute->pattern, "\r\n"))
        return pt_fail(error, PT_ERROR_USAGE, "a pattern must be one line of UTF-8 text");
    g_autofree char *text = to_regex(mute);
    g_autoptr(GError) failure = NULL;
    g_autoptr(GRegex) regex = g_regex_new(text, G_REGEX_RAW, 0, &failure);
    if (!regex)
        return pt_fail(error, PT_ERROR_USAGE, "%s", failure->message);
    if (g_regex_match(regex, "\x01", 0, NULL))
        return pt_fail(error, PT_ERROR_USAGE, "the pattern \"%s\" would mute every line", mute->pattern);
    return true;
}

#define MUTE_VALUES(project, mute)                                                                                     \
    PT_VALUES(PT_TEXT(project), PT_TEXT((mute)->job ? (mute)->job : ""), PT_TEXT((mute)->pattern),                     \
              PT_INT((mute)->regex))

bool pt_mute_add(PtStore *store, const char *project, const PtMute *mute, GError **error)
{
    return check_pattern(mute, error) &&
           pt_store_execute(store,
                            "INSERT INTO mutes (project, job, pattern, regex) VALUES (?1, ?2, ?3, ?4) "
                            "ON CONFLICT (project, job, pattern) DO UPDATE SET regex = excluded.regex",
                            MUTE_VALUES(project, mute), error);
}

bool pt_mute_remove(PtStore *store, const char *project, const PtMute *mute, GError **error)
{
    int64_t removed = 0;
    return pt_store_select_int(store, "DELETE FROM mutes WHERE project = ?1 AND job = ?2 AND pattern = ?3 RETURNING 1",
                               MUTE_VALUES(project, mute), &removed, error) &&
           (removed ||
            pt_fail(error, PT_ERROR_NOT_FOUND, "\"%s\" is not muted for %s; `portent logs mute` lists what is",
                    mute->pattern, mute->job ? "this job" : "all jobs"));
}

static void free_mute(void *data)
{
    PtMute *mute = data;
    g_free(mute->job);
    g_free(mute->pattern);
    g_free(mute);
}

GPtrArray *pt_mutes_list(PtStore *store, const char *project, const char *job, GError **error)
{
    g_autoptr(GPtrArray) mutes = g_ptr_array_new_with_free_func(free_mute);
    g_autoptr(PtQuery) query =
        pt_store_query(store,
                       "SELECT nullif(job, ''), pattern, regex FROM mutes "
                       "WHERE project = ?1 AND job IN ('', coalesce(?2, job)) ORDER BY job, pattern",
                       PT_VALUES(PT_TEXT(project), PT_TEXT(job)));
    while (pt_query_next(query)) {
        PtMute mute = {pt_query_copy_text(query, 0), g_strdup(pt_query_text(query, 1)), pt_query_int(query, 2)};
        g_ptr_array_add(mutes, g_memdup2(&mute, sizeof mute));
    }
    return pt_query_check(query, error) ? g_steal_pointer(&mutes) : NULL;
}

GStrv pt_mutes_load_patterns(PtStore *store, const char *project, const char *job, GError **error)
{
    g_autoptr(GPtrArray) mutes = pt_mutes_list(store, project, job ? job : "", error);
    if (!mutes)
        return NULL;
    GStrv patterns = g_new0(char *, mutes->len + 1);
    for (guint i = 0; i < mutes->len; i++)
        patterns[i] = to_regex(mutes->pdata[i]);
    return patterns;
}
