/* A subsystem is a top-level folder. Merges and boundary commits give no experience and no file history. */
#include "changes/mine/metrics.h"

#include <math.h>
#include <string.h>

#define DAY 86400
#define YEAR (INT64_C(365) * DAY)

typedef struct {
    GArray *commits; /* ascending */
    GArray *authors;
    int64_t changed_at;
} FilePast;

typedef struct {
    GArray *times;          /* never falling */
    GHashTable *subsystems; /* commits in each */
} AuthorPast;

typedef struct {
    uint32_t folder, subsystem; /* each from 1 */
} Place;

struct PtMeter {
    const PtMined *mined;
    double fix_threshold;
    PtMeterScope scope;
    uint32_t known, stamp;
    FilePast *files;
    AuthorPast *authors;
    Place *places; /* by path */
    GHashTable *folders;
    uint32_t *folder_stamps, *subsystem_stamps, *author_stamps, *commit_stamps;
};

PtMeter *pt_meter_new(const PtMined *mined, double fix_threshold, PtMeterScope scope)
{
    size_t names = (size_t)mined->n_names + 1;
    PtMeter *meter = g_new(PtMeter, 1);
    *meter = (PtMeter){mined,
                       fix_threshold,
                       scope,
                       .files = g_new0(FilePast, mined->n_changes + 1),
                       .authors = g_new0(AuthorPast, names),
                       .places = g_new0(Place, names),
                       .folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       .folder_stamps = g_new0(uint32_t, 2 * names),
                       .subsystem_stamps = g_new0(uint32_t, 2 * names),
                       .author_stamps = g_new0(uint32_t, names),
                       .commit_stamps = g_new0(uint32_t, mined->n_commits + 1)};
    return meter;
}

void pt_meter_free(PtMeter *meter)
{
    if (!meter)
        return;
    for (uint32_t i = 0; i < meter->known; i++) {
        PtCommitView view = pt_mined_brief_view(meter->mined, i);
        AuthorPast *author = &meter->authors[pt_mined_author(meter->mined, view.commit)];
        g_clear_pointer(&author->times, g_array_unref);
        g_clear_pointer(&author->subsystems, g_hash_table_unref);
        for (uint32_t j = 0; j < view.commit->n_changes; j++) {
            g_clear_pointer(&meter->files[view.changes[j].file].commits, g_array_unref);
            g_clear_pointer(&meter->files[view.changes[j].file].authors, g_array_unref);
        }
    }
    g_hash_table_unref(meter->folders);
    void *arrays[] = {
        meter->files,         meter->authors,       meter->places, meter->folder_stamps, meter->subsystem_stamps,
        meter->author_stamps, meter->commit_stamps, meter};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
}

static uint32_t folder_number(PtMeter *meter, const char *path, const char *slash)
{
    char *folder = g_strndup(path, slash ? (size_t)(slash - path) : 0);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(meter->folders, folder));
    number = number ? number : g_hash_table_size(meter->folders) + 1;
    g_hash_table_insert(meter->folders, folder, GUINT_TO_POINTER(number));
    return number;
}

static Place place_of(PtMeter *meter, uint32_t name)
{
    if (!meter->places[name].folder) {
        const char *path = pt_mined_name(meter->mined, name);
        meter->places[name].folder = folder_number(meter, path, strrchr(path, '/'));
        meter->places[name].subsystem = folder_number(meter, path, strchr(path, '/'));
    }
    return meter->places[name];
}

/* True the first time in each round. */
static inline bool first_time(const PtMeter *meter, uint32_t *stamps, uint32_t index)
{
    bool first = stamps[index] != meter->stamp;
    stamps[index] = meter->stamp;
    return first;
}

static uint32_t commits_in(const AuthorPast *author, uint32_t subsystem)
{
    return author->subsystems ? GPOINTER_TO_UINT(g_hash_table_lookup(author->subsystems, GUINT_TO_POINTER(subsystem)))
                              : 0;
}

static void learn(PtMeter *meter, uint32_t index)
{
    PtCommitView view = pt_mined_brief_view(meter->mined, index);
    if (!pt_commit_is_plain(view.commit))
        return;
    uint32_t person = pt_mined_author(meter->mined, view.commit);
    AuthorPast *author = &meter->authors[person];
    int64_t time = view.commit->authored_at;
    if (author->times)
        time = MAX(time, g_array_index(author->times, int64_t, author->times->len - 1));
    else
        *author = (AuthorPast){g_array_new(FALSE, FALSE, sizeof time), g_hash_table_new(NULL, NULL)};
    g_array_append_val(author->times, time);

    meter->stamp++;
    for (uint32_t i = 0; i < view.commit->n_changes; i++) {
        uint32_t subsystem = place_of(meter, view.changes[i].path).subsystem;
        if (first_time(meter, meter->subsystem_stamps, subsystem))
            g_hash_table_insert(author->subsystems, GUINT_TO_POINTER(subsystem),
                                GUINT_TO_POINTER(commits_in(author, subsystem) + 1));
        FilePast *file = &meter->files[view.changes[i].file];
        if (!file->commits)
            *file = (FilePast){g_array_new(FALSE, FALSE, sizeof index), g_array_new(FALSE, FALSE, sizeof person), 0};
        g_array_append_val(file->commits, index);
        file->changed_at = view.commit->authored_at;
        guint at = file->authors->len;
        while (at && g_array_index(file->authors, uint32_t, at - 1) != person)
            at--;
        if (!at)
            g_array_append_val(file->authors, person);
    }
}

/* Each earlier commit counts 1 / (1 + its age in whole years). */
static float recent_experience(const GArray *times, int64_t now)
{
    double sum = 0;
    for (guint end = times->len; end;) {
        int64_t years = MAX(now - g_array_index(times, int64_t, end - 1), 0) / YEAR;
        guint low = 0, high = end - 1;
        while (low < high) {
            guint middle = (low + high) / 2;
            if (now - g_array_index(times, int64_t, middle) < (years + 1) * YEAR)
                high = middle;
            else
                low = middle + 1;
        }
        sum += (double)(end - low) / (double)(years + 1);
        end = low;
    }
    return (float)sum;
}

static void add_file_past(PtMeter *meter, const PtCommitView *view, const FilePast *file, PtChangeMetrics *metrics)
{
    metrics->age += (float)MAX(view->commit->authored_at - file->changed_at, 0) / DAY;
    for (guint i = 0; i < file->authors->len; i++)
        metrics->ndev += first_time(meter, meter->author_stamps, g_array_index(file->authors, uint32_t, i));
    if (view->commit->n_changes == 1)
        metrics->nuc = file->commits->len;
    for (guint i = 0; view->commit->n_changes > 1 && i < file->commits->len; i++)
        metrics->nuc += first_time(meter, meter->commit_stamps, g_array_index(file->commits, uint32_t, i));
}

PtChangeMetrics pt_meter_measure(PtMeter *meter, uint32_t known, const PtCommitView *view)
{
    for (; meter->known < known; meter->known++)
        learn(meter, meter->known);
    meter->stamp++;
    const AuthorPast *author = &meter->authors[pt_mined_author(meter->mined, view->commit)];
    PtChangeMetrics metrics = {.fix = view->commit->fix_probability >= meter->fix_threshold};
    if (author->times) {
        metrics.exp = author->times->len;
        metrics.rexp = recent_experience(author->times, view->commit->authored_at);
    }
    double spread = 0, lines_before = 0;
    for (uint32_t i = 0; i < view->commit->n_changes; i++) {
        const PtFileChange *change = &view->changes[i];
        double lines = (double)change->added + change->deleted;
        if ((view->commit->flags & PT_COMMIT_MERGE && !change->added) ||
            (meter->scope == PT_METER_WRITTEN_FILES && !pt_file_kind_is_written(change->kind)))
            continue;
        Place place = place_of(meter, change->path);
        metrics.nf++;
        metrics.nd += first_time(meter, meter->folder_stamps, place.folder);
        if (first_time(meter, meter->subsystem_stamps, place.subsystem)) {
            metrics.ns++;
            metrics.sexp += commits_in(author, place.subsystem);
        }
        metrics.la += change->added;
        metrics.ld += change->deleted;
        lines_before += change->lines_before;
        spread += lines > 0 ? lines * log2(lines) : 0;
        if (change->file != PT_NO_INDEX && meter->files[change->file].commits)
            add_file_past(meter, view, &meter->files[change->file], &metrics);
    }
    double total = (double)(metrics.la + metrics.ld);
    metrics.entropy = metrics.nf > 1 && total > 0 ? (float)fmax(log2(total) - spread / total, 0) : 0;
    metrics.lt = (float)(lines_before / MAX(metrics.nf, 1));
    metrics.age /= (float)MAX(metrics.nf, 1);
    return metrics;
}
