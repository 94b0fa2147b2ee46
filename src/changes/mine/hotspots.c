/* Files count under their latest names, and toward each folder above them. A commit counts once in each. */
#include "changes/mine/report.h"

#include <string.h>

typedef struct {
    char *path; /* a folder's ends in a slash */
    uint32_t fixes, commits, last_commit;
    int64_t last_fix;
} Spot;

static void spot_free(void *data)
{
    g_free(((Spot *)data)->path);
    g_free(data);
}

static void count_in(GHashTable *spots, const char *path, size_t length, const PtHistoryReport *report, uint32_t index)
{
    g_autofree char *key = g_strndup(path, length);
    Spot *spot = g_hash_table_lookup(spots, key);
    if (!spot) {
        spot = g_memdup2(&(Spot){g_steal_pointer(&key), .last_commit = PT_NO_INDEX}, sizeof *spot);
        g_hash_table_insert(spots, spot->path, spot);
    }
    if (spot->last_commit == index)
        return;
    const PtCommit *commit = &report->mined->commits[index];
    spot->last_commit = index;
    spot->commits++;
    if (commit->fix_probability >= report->fix_threshold) {
        spot->fixes++;
        spot->last_fix = MAX(spot->last_fix, commit->committed_at);
    }
}

static int by_fixes(gconstpointer a, gconstpointer b)
{
    const Spot *left = a, *right = b;
    return left->fixes != right->fixes ? (left->fixes < right->fixes ? 1 : -1) : strcmp(left->path, right->path);
}

static void write_spots(const GList *spots, bool folders, size_t limit, PtOutput *out)
{
    for (size_t shown = 0; spots && (!limit || shown < limit); spots = spots->next) {
        const Spot *spot = spots->data;
        if (!spot->fixes || (bool)g_str_has_suffix(spot->path, "/") != folders)
            continue;
        shown++;
        pt_output_text(out, spot->path);
        pt_output_text(out, folders ? "folder" : "file");
        pt_output_int(out, spot->fixes);
        pt_output_int(out, spot->commits);
        pt_output_share(out, (double)spot->fixes / spot->commits);
        pt_output_date(out, (double)spot->last_fix);
    }
}

static bool exists(const PtHistoryReport *report, const PtFileChange *change)
{
    return g_hash_table_contains(report->files, pt_mined_name(report->mined, change->path));
}

void pt_report_hotspots(const PtHistoryReport *report, PtOutput *out)
{
    const PtMined *mined = report->mined;
    g_autofree const PtFileChange **latest = g_new0(const PtFileChange *, mined->n_changes + 1);
    /* A merged branch may have changed a file that was already deleted or renamed, so the last change cannot tell. */
    for (uint32_t i = 0; i < mined->n_changes; i++)
        if (mined->changes[i].status == 'D' || exists(report, &mined->changes[i]))
            latest[mined->changes[i].file] = &mined->changes[i];
    g_autoptr(GHashTable) spots = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, spot_free);
    for (uint32_t i = 0; i < mined->n_changes; i++) {
        const PtFileChange *now = latest[mined->changes[i].file];
        uint32_t commit = mined->changes[i].commit;
        if (!now || now->status == 'D' || !pt_file_kind_is_written(now->kind) ||
            !pt_commit_is_plain(&mined->commits[commit]))
            continue;
        const char *path = pt_mined_name(mined, now->path);
        count_in(spots, path, strlen(path), report, commit);
        for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
            count_in(spots, path, (size_t)(slash + 1 - path), report, commit);
    }
    g_autoptr(GList) ranked = g_list_sort(g_hash_table_get_values(spots), by_fixes);
    pt_output_table(out, "hotspots", PT_NAMES("path", "kind", "fixes", "commits", "fix_share", "last_fix"));
    write_spots(ranked, false, report->limit, out);
    write_spots(ranked, true, report->limit, out);
}
