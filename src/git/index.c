#include "git/index.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_scratch(const char *path, const char *bytes, gsize size, GError **error)
{
    return g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

bool pt_repo_spare_index(PtRepo *repo, const char *folder, GError **error)
{
    g_autofree char *index = g_build_filename(repo->git_folder, "index", NULL);
    g_autofree char *copy = g_build_filename(folder, "index", NULL), *lock = g_strconcat(copy, ".lock", NULL);
    repo->user_environment = g_environ_setenv(repo->user_environment, "GIT_INDEX_FILE", copy, TRUE);
    /* With the lock taken git writes nothing, not even the shared part of a split index. */
    if (!write_scratch(lock, "", 0, error))
        return false;
    struct stat facts;
    if (stat(index, &facts) != 0) { /* nothing was ever added */
        unlink(copy);
        return true;
    }
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(index, &bytes, &size, error) || !write_scratch(copy, bytes, size, error))
        return false;
    /* By the index's time git knows which files may have changed within the second in which they were added. */
    utimensat(AT_FDCWD, copy, (struct timespec[]){facts.st_atim, facts.st_mtim}, 0);
    return true;
}
