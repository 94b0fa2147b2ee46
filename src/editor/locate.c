/* From a path in a CI machine's log to a file of the workspace, and the version of it that the run saw. */
#include "app/verdict/change.h"
#include "base/file.h"
#include "editor/findings.h"
#include "editor/positions.h"
#include "git/objects.h"
#include "logs/cause/location.h"

#include <glib/gstdio.h>
#include <string.h>

/* A Java trace names no folder, and a test runner may start in one. The file is known if no other ends that way. */
static GPtrArray *find_sole_namesake(const PtRepo *repo, const char *logged)
{
    g_autofree char *slashed = g_strdelimit(g_strdup(logged), "\\", '/');
    g_autofree char *ending = g_canonicalize_filename(slashed, "/");
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(PtGit) git =
        pt_git_start(repo, PT_GIT_SEALED, PT_GIT_ARGUMENTS("ls-files", "-z", "--deduplicate"), NULL, NULL);
    for (const char *path; git && (path = pt_git_read_until(git, '\0'));)
        if (g_str_has_suffix(path, ending))
            g_ptr_array_add(paths, g_strdup(path));
    if (paths->len > 1)
        g_ptr_array_set_size(paths, 0);
    return paths;
}

static char *find_file(const PtRepo *repo, const char *logged)
{
    char *path = pt_verdict_locate(&(PtVerdictChange){.top = repo->top}, logged);
    g_autoptr(GPtrArray) namesakes = path ? NULL : find_sole_namesake(repo, logged);
    return path ? path : pt_verdict_locate(&(PtVerdictChange){.top = repo->top, .changed = namesakes}, logged);
}

static GBytes *read_committed(const PtRepo *repo, const char *commit, const char *path)
{
    PtOid id;
    if (!commit || !pt_oid_parse(commit, strlen(commit), &id) || strchr(path, '\n'))
        return NULL;
    g_autoptr(GString) name = g_string_new(NULL), text = g_string_new(NULL);
    g_string_printf(name, "%s:%s\n", commit, path);
    g_autoptr(PtGit) git = pt_objects_start(repo, name, NULL);
    bool read = git && pt_objects_next(git, PT_MOST_SOURCE_BYTES, text) == PT_OBJECT_READ;
    return read ? g_string_free_to_bytes(g_steal_pointer(&text)) : NULL;
}

/* A run at a desk has no name, and sees the files on disk, committed or not. */
static bool saw_disk(const PtRun *run, const char *path)
{
    GStatBuf facts;
    return !run->name && g_stat(path, &facts) == 0 && pt_file_time(&facts) <= run->started_at;
}

static GBytes *recall_version(const PtFinding *finding, const GPtrArray *earlier)
{
    for (guint i = 0; earlier && i < earlier->len; i++) {
        const PtFinding *other = earlier->pdata[i];
        if (other->then && !other->approximate && g_str_equal(other->run->id, finding->run->id) &&
            g_str_equal(other->path, finding->path))
            return g_bytes_ref(other->then);
    }
    return NULL;
}

static void locate(PtFinding *finding, const GPtrArray *earlier, const PtWorkspace *workspace, const PtRepo *repo)
{
    if (!finding->source_file && finding->text)
        finding->source_file = pt_text_locate(finding->text, &finding->source_line);
    g_autofree char *path = finding->source_file ? find_file(repo, finding->source_file) : NULL;
    g_autofree char *full = path ? g_build_filename(repo->top, path, NULL) : NULL;
    finding->path = full ? pt_workspace_resolve(workspace, full) : NULL;
    if (!finding->path || (finding->then = recall_version(finding, earlier)))
        return;
    if (!saw_disk(finding->run, finding->path)) {
        finding->then = read_committed(repo, finding->run->commit, path);
        finding->approximate = !finding->then;
    }
    if (!finding->then && !(finding->then = pt_file_read_plain(finding->path, PT_MOST_SOURCE_BYTES)))
        g_clear_pointer(&finding->path, g_free);
}

void pt_findings_locate(GPtrArray *findings, const GPtrArray *earlier, const PtWorkspace *workspace)
{
    g_autoptr(PtRepo) repo = findings->len ? pt_repo_open(workspace->real_root, NULL) : NULL;
    for (guint i = 0; repo && repo->top && i < findings->len; i++)
        locate(findings->pdata[i], earlier, workspace, repo);
}
