#include "app/known_defects.h"

#include "app/team/team.h"
#include "changes/origins/defects.h"
#include "defects/rows.h"
#include "defects/shelf.h"

enum {
    SHOWN_MATCHES = 3
};

PtDefect *pt_defect_of_causes(const PtCauses *causes)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const PtCause *cause = causes->items; cause < causes->items + causes->count; cause++)
        for (const PtShownLine *line = cause->lines; line < cause->lines + cause->line_count; line++)
            if (line->number == cause->line ||
                (cause == causes->items && line->number >= cause->first_line && line->number <= cause->last_line))
                g_string_append_printf(text, "%s\n", line->text);
    PtDefect *defect = pt_defect_new("", causes->count ? causes->items->text : "", text->str);
    defect->created = (double)g_get_real_time() / G_USEC_PER_SEC;
    return defect;
}

bool pt_defects_want_similar(PtStore *store, const PtDefect *report)
{
    return pt_team_want(
        store, &(PtNeeds){PT_NEED_SIMILAR, .report = {NULL, report->title, report->description, report->created}});
}

GPtrArray *pt_known_defects_find(PtStore *store, const char *project, const PtCauses *causes, GError **error)
{
    g_autoptr(PtDefect) failure = pt_defect_of_causes(causes);
    /* Without its server a mirror may hold too little of the index, which must not cost the verdict. */
    bool is_mirror = pt_defects_want_similar(store, failure);
    GError **told = is_mirror ? NULL : error;
    g_autoptr(PtTracker) tracker = pt_tracker_open(store, project, told);
    GPtrArray *matches = tracker ? pt_tracker_find_similar(tracker, failure, SHOWN_MATCHES, told) : NULL;
    if (!matches && is_mirror)
        return g_ptr_array_new();
    /* Nobody asked for these, so each must be close itself. */
    for (guint i = matches ? matches->len : 0; i-- > 0;)
        if (((const PtMatch *)matches->pdata[i])->likeness < PT_CLOSE_LIKENESS)
            g_ptr_array_remove_index(matches, i);
    return matches;
}

json_t *pt_matches_to_json(const GPtrArray *matches)
{
    json_t *items = json_array();
    for (guint i = 0; matches && i < matches->len; i++) {
        const PtMatch *match = matches->pdata[i];
        json_t *words = json_array();
        for (char **word = match->words; *word; word++)
            json_array_append_new(words, pt_json_text(*word));
        const PtDefect *report = match->original;
        json_array_append_new(
            items,
            json_pack("{s:o, s:o, s:s, s:b, s:o, s:o, s:o, s:o}", "id", pt_json_text(report->id), "likeness",
                      pt_json_number(match->likeness), "resolution", pt_resolution_name(report->resolution),
                      "possible_regression", match->regression, "title", pt_json_text(report->title), "words", words,
                      "via", pt_json_text(match->via), "url", pt_json_text(*report->url ? report->url : NULL)));
    }
    return items;
}

/* Keeps, for each id that `message` names, the earliest time in `blamed`. */
static void note_mentions(GRegex *mention, const char *message, double when, GHashTable *blamed)
{
    g_autofree char *text = g_utf8_make_valid(message, -1);
    g_autoptr(GMatchInfo) found = NULL;
    for (g_regex_match(mention, text, 0, &found); g_match_info_matches(found); g_match_info_next(found, NULL)) {
        char *id = g_match_info_fetch(found, 1);
        const double *earlier = g_hash_table_lookup(blamed, id);
        double first = earlier ? MIN(*earlier, when) : when;
        g_hash_table_insert(blamed, id, g_memdup2(&first, sizeof first));
    }
}

bool pt_defects_mark_blamed(PtStore *store, const char *project, const PtMined *mined, double fix_threshold,
                            int64_t *marked, GError **error)
{
    g_autoptr(GRegex) mention =
        g_regex_new("(?|\\b([A-Z][A-Z0-9]+-\\d+)|(?:#|(?i:\\bbug|\\bissue) ?|/issues/|[?&]id=)(\\d+))\\b", 0, 0, NULL);
    g_autoptr(GHashTable) blamed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree uint32_t *fixes = pt_first_fixes(mined, fix_threshold);
    for (uint32_t commit = 0; commit < mined->n_commits; commit++)
        if (fixes[commit] != PT_NO_INDEX && mined->commits[commit].fix_probability >= fix_threshold)
            note_mentions(mention, pt_mined_view(mined, commit).message,
                          (double)mined->commits[fixes[commit]].committed_at, blamed);

    g_autoptr(GPtrArray) changed = g_ptr_array_new_with_free_func((GDestroyNotify)pt_defect_free);
    GHashTableIter each;
    g_hash_table_iter_init(&each, blamed);
    for (void *id, *when; g_hash_table_iter_next(&each, &id, &when);) {
        g_autoptr(PtDefect) defect = NULL;
        if (!pt_defect_look_up(store, project, id, &defect, error))
            return false;
        if (defect && defect->resolution == PT_DEFECT_FIXED && isnan(defect->went_bad)) {
            defect->went_bad = *(const double *)when;
            g_ptr_array_add(changed, g_steal_pointer(&defect));
        }
    }
    *marked += changed->len;
    return pt_defects_shelve(store, project, changed, &(PtShelved){0}, error);
}
