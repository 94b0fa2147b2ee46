#include "suites/history/merge.h"

#include "base/output.h"
#include "suites/history/builds.h"
#include "suites/history/history.h"

enum {
    TRANSACTION_PARTS = 64, /* so that running jobs get their turns */
};

enum {
    PROJECT,
    BUILD,
    DIGEST,
    LINEAGE,
    STARTED_AT,
};

typedef struct {
    PtStore *to;
    const PtMergeScope *scope;
    PtMergeCounts *counts;
    PtCopier *builds, *parts;
    GHashTable *taught; /* projects whose default branch gained a part */
} Merger;

static bool merge_part(const Merger *merger, PtQuery *row, GError **error)
{
    const char *project = pt_query_text(row, PROJECT), *lineage = pt_query_text(row, LINEAGE);
    const PtSqlValue *part =
        PT_VALUES(PT_TEXT(project), PT_TEXT(pt_query_text(row, BUILD)), PT_TEXT(pt_query_text(row, DIGEST)));
    const PtSqlValue *build = PT_VALUES(part[0], part[1], PT_TEXT(lineage));
    int64_t known = 0, of_another_branch = 0;
    if (!pt_store_select_int(merger->to,
                             "SELECT 1 FROM test_parts WHERE project = ?1 AND build_id = ?2 AND digest = ?3", part,
                             &known, error) ||
        !pt_store_select_int(merger->to, "SELECT 1 FROM test_builds WHERE project = ?1 AND id = ?2 AND lineage <> ?3",
                             build, &of_another_branch, error))
        return false;
    if (known || of_another_branch || !pt_merge_scope_admits(merger->scope, lineage, pt_query_int(row, STARTED_AT))) {
        *(known ? &merger->counts->already_stored : &merger->counts->left_out) += 1;
        return true;
    }
    merger->counts->added++;
    if (!*lineage)
        g_hash_table_add(merger->taught, g_strdup(project));
    return pt_copier_copy(merger->builds, build, error) && pt_copier_copy(merger->parts, part, error) &&
           pt_builds_reopen(merger->to, project, part[1].text, error);
}

static bool merge_parts(const Merger *merger, PtQuery *rows, GError **error)
{
    for (bool more = pt_query_next(rows); more;) {
        g_autoptr(PtTransaction) transaction = pt_store_begin(merger->to, error);
        if (!transaction)
            return false;
        for (int count = 0; count < TRANSACTION_PARTS && more; count++, more = pt_query_next(rows))
            if (!merge_part(merger, rows, error))
                return false;
        if (!pt_transaction_commit(transaction, error))
            return false;
    }
    return pt_query_check(rows, error);
}

bool pt_builds_merge(PtStore *to, PtStore *from, const PtMergeScope *scope, PtMergeCounts *counts, GError **error)
{
    g_autoptr(PtCopier) builds = pt_copier_new(to, from, "test_builds", PT_NAMES("project", "id", "lineage"), error);
    g_autoptr(PtCopier) parts =
        builds ? pt_copier_new(to, from, "test_parts", PT_NAMES("project", "build_id", "digest"), error) : NULL;
    g_autoptr(GHashTable) taught = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(PtQuery) rows = pt_store_query(
        from,
        "SELECT b.project, b.id, p.digest, b.lineage, b.started_at FROM (SELECT *, row_number() OVER "
        "(PARTITION BY project, lineage ORDER BY started_at DESC, stored_at DESC) AS age FROM test_builds "
        "WHERE project = coalesce(?1, project)) AS b JOIN test_parts p ON p.project = b.project AND p.build_id = b.id "
        "WHERE p.job = coalesce(?2, p.job) AND b.age <= ?3",
        PT_MERGE_SCOPE_VALUES(scope));
    if (!parts || !merge_parts(&(Merger){to, scope, counts, builds, parts, taught}, rows, error))
        return false;

    g_autofree const char **projects = (const char **)g_hash_table_get_keys_as_array(taught, NULL);
    for (const char **project = projects; *project; project++)
        if (!pt_suite_history_learn(to, *project, "", error))
            return false;
    return true;
}
