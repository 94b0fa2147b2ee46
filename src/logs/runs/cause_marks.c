#include "logs/runs/cause_marks.h"

#include "logs/runs/run_rows.h"
#include "logs/runs/stored_log.h"

#include <inttypes.h>

enum {
    TEXT_BYTES = 500
};

#define COLUMNS "line, vote, signature, rival, text, marked_at"
enum {
    COLUMN_RUN = 6,
    COLUMN_PROJECT
};

const char *pt_vote_name(PtVote vote)
{
    return vote == PT_VOTE_RIGHT ? "right" : vote == PT_VOTE_WRONG ? "wrong" : "withdrawn";
}

static PtCauseMark read_mark(PtQuery *query)
{
    return (PtCauseMark){.line = pt_query_int(query, 0),
                         .vote = (PtVote)CLAMP(pt_query_int(query, 1), -1, 1),
                         .signature = (uint64_t)pt_query_int(query, 2),
                         .rival = (uint64_t)pt_query_int(query, 3),
                         .text = pt_query_text(query, 4),
                         .marked_at = pt_query_int(query, 5)};
}

static bool write_mark(PtStore *store, const char *project, const char *run_id, const PtCauseMark *mark, GError **error)
{
    return pt_store_execute(
        store,
        "INSERT INTO cause_marks (project, run_id, " COLUMNS ") VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) "
        "ON CONFLICT (project, run_id, line) DO UPDATE SET vote = excluded.vote, signature = excluded.signature, "
        "rival = excluded.rival, text = excluded.text, marked_at = excluded.marked_at "
        "WHERE (excluded.marked_at, excluded.vote) > (cause_marks.marked_at, cause_marks.vote)",
        PT_VALUES(PT_TEXT(project), PT_TEXT(run_id), PT_INT(mark->line), PT_INT(mark->vote), PT_INT(mark->signature),
                  PT_INT(mark->rival), PT_TEXT(mark->text), PT_INT(mark->marked_at)),
        error);
}

static bool drop_oldest(PtStore *store, const char *project, GError **error)
{
    return pt_store_execute(store,
                            "DELETE FROM cause_marks WHERE project = ?1 AND marked_at < (SELECT marked_at FROM "
                            "cause_marks WHERE project = ?1 ORDER BY marked_at DESC LIMIT 1 OFFSET ?2)",
                            PT_VALUES(PT_TEXT(project), PT_INT(PT_MOST_CAUSE_MARKS - 1)), error);
}

typedef struct {
    PtCauseMark mark;
    int64_t rival_line;
    char *text;
} Search;

static void look_for_lines(const PtLine *lines, size_t count, void *data)
{
    Search *search = data;
    for (const PtLine *line = lines; line < lines + count; line++) {
        if (line->number == (uint64_t)search->rival_line)
            search->mark.rival = line->signature;
        if (line->number != (uint64_t)search->mark.line || line->flags & PT_LINE_BLANK || search->text)
            continue;
        search->mark.signature = line->signature;
        search->text = g_strstrip(g_utf8_make_valid(line->text, MIN(line->text_length, TEXT_BYTES)));
    }
}

/* The time is past the line's last mark also where that came from a machine whose clock runs ahead. */
static bool find_time(PtStore *store, const PtRun *run, PtCauseMark *mark, GError **error)
{
    int64_t last = 0;
    if (!pt_store_select_int(store,
                             "SELECT marked_at FROM cause_marks WHERE project = ?1 AND run_id = ?2 AND line = ?3",
                             PT_VALUES(PT_RUN_KEY(run), PT_INT(mark->line)), &last, error))
        return false;
    mark->marked_at = MAX(g_get_real_time(), MIN(last, G_MAXINT64 - 1) + 1);
    return true;
}

bool pt_cause_mark_set(PtStore *store, const PtRun *run, int64_t line, PtVote vote, GError **error)
{
    Search search = {.mark = {.line = line, .vote = vote}};
    bool read =
        pt_store_select_int(store, "SELECT line FROM run_causes WHERE project = ?1 AND run_id = ?2 AND place = 1",
                            PT_VALUES(PT_RUN_KEY(run)), &search.rival_line, error) &&
        pt_run_scan_log(store, run, look_for_lines, &search, NULL, error);
    g_autofree char *text = search.text;
    if (!read)
        return false;
    if (!text)
        return pt_fail(error, PT_ERROR_USAGE, "line %" PRId64 " of run %.*s is %s; mark a line that says something",
                       line, PT_RUN_ID_SHORT, run->id,
                       line < 1 || line > run->lines ? "not in its log" : "blank, or not stored");
    search.mark.text = vote == PT_VOTE_WITHDRAWN ? "" : text;
    g_autoptr(PtTransaction) transaction = pt_store_begin(store, error);
    return transaction && find_time(store, run, &search.mark, error) &&
           write_mark(store, run->project, run->id, &search.mark, error) && drop_oldest(store, run->project, error) &&
           pt_transaction_commit(transaction, error);
}

static void clear_mark(void *mark)
{
    g_free((char *)((PtCauseMark *)mark)->text);
}

GArray *pt_cause_marks_list(PtStore *store, const PtRun *run, GError **error)
{
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(PtCauseMark));
    g_array_set_clear_func(marks, clear_mark);
    g_autoptr(PtQuery) query = pt_store_query(
        store, "SELECT " COLUMNS " FROM cause_marks WHERE project = ?1 AND run_id = ?2 AND vote <> 0 ORDER BY line",
        PT_VALUES(PT_RUN_KEY(run)));
    while (pt_query_next(query)) {
        PtCauseMark mark = read_mark(query);
        mark.text = g_strdup(mark.text);
        g_array_append_val(marks, mark);
    }
    return pt_query_check(query, error) ? g_steal_pointer(&marks) : NULL;
}

PtCauseLessons *pt_cause_lessons_load(PtStore *store, const char *project, const char *run_id, GError **error)
{
    g_autoptr(PtCauseLessons) lessons = pt_cause_lessons_new();
    g_autoptr(PtQuery) query = pt_store_query(store,
                                              "SELECT " COLUMNS ", run_id FROM cause_marks WHERE project = ?1 AND "
                                              "vote <> 0 ORDER BY marked_at DESC, run_id, line",
                                              PT_VALUES(PT_TEXT(project)));
    while (pt_query_next(query)) {
        PtCauseMark mark = read_mark(query);
        pt_cause_lessons_add(lessons, &mark, g_strcmp0(run_id, pt_query_text(query, COLUMN_RUN)) == 0);
    }
    return pt_query_check(query, error) ? g_steal_pointer(&lessons) : NULL;
}

bool pt_cause_marks_merge(PtStore *to, PtStore *from, const char *project, GError **error)
{
    g_autoptr(PtTransaction) transaction = pt_store_begin(to, error);
    if (!transaction)
        return false;
    g_autoptr(PtQuery) query = pt_store_query(
        from, "SELECT " COLUMNS ", run_id, project FROM cause_marks WHERE project = coalesce(?1, project)",
        PT_VALUES(PT_TEXT(project)));
    g_autoptr(GHashTable) projects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (pt_query_next(query)) {
        PtCauseMark mark = read_mark(query);
        const char *owner = project ? project : pt_query_text(query, COLUMN_PROJECT);
        g_hash_table_add(projects, g_strdup(owner));
        if (!write_mark(to, owner, pt_query_text(query, COLUMN_RUN), &mark, error))
            return false;
    }
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(projects, NULL);
    for (const char **name = names; *name; name++)
        if (!drop_oldest(to, *name, error))
            return false;
    return pt_query_check(query, error) && pt_transaction_commit(transaction, error);
}

bool pt_cause_marks_move(PtStore *store, const PtRun *run, const char *id, GError **error)
{
    return pt_store_execute(store,
                            "UPDATE cause_marks SET run_id = ?3 WHERE project = ?1 AND run_id = ?2 AND line NOT IN "
                            "(SELECT line FROM cause_marks WHERE project = ?1 AND run_id = ?3)",
                            PT_VALUES(PT_RUN_KEY(run), PT_TEXT(id)), error);
}
