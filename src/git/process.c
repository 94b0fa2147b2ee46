/* Input and errors go through files in memory, so only one pipe is open and nothing can deadlock. */
#include "git/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PIPE_SIZE = 1 << 20,
    MAX_COMPLAINT = 2000
};

struct PtGit {
    pid_t pid;
    FILE *output;
    int complaints;
    char *record;
    size_t record_capacity;
};

/* A repository's own configuration is always read, so what matters in it is overridden. */
static const char *const SETTINGS[] = {
    "core.fsmonitor=false",         "core.useReplaceRefs=false",        "core.warnAmbiguousRefs=false",
    "core.attributesFile=",         "core.packedGitLimit=128m",         "core.packedGitWindowSize=16m",
    "core.deltaBaseCacheLimit=48m", "advice.graftFileDeprecated=false", "gc.auto=0",
    "maintenance.auto=false",
};

static int memory_file(const GString *content)
{
    int file = memfd_create("git", MFD_CLOEXEC);
    for (size_t done = 0; file >= 0 && content && done < content->len;) {
        ssize_t written = pwrite(file, content->str + done, content->len - done, (off_t)done);
        if (written < 0) {
            close(file);
            return -1;
        }
        done += (size_t)written;
    }
    return file;
}

/* Returns an errno value. */
static int spawn(PtGit *git, const PtRepo *repo, PtGitMode mode, const char *const *arguments, int input, int output)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "git", "-C", repo->top ? repo->top : repo->git_folder, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(SETTINGS); i++)
        g_strv_builder_add_many(builder, "-c", SETTINGS[i], NULL);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) words = g_strv_builder_end(builder);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, git->complaints, STDERR_FILENO);
    int failure = posix_spawnp(&git->pid, "git", &actions, NULL, words,
                               mode == PT_GIT_SEALED ? repo->environment : repo->user_environment);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

PtGit *pt_git_start(const PtRepo *repo, PtGitMode mode, const char *const *arguments, const GString *input,
                    GError **error)
{
    g_autoptr(PtGit) git = g_new0(PtGit, 1);
    git->complaints = memory_file(NULL);
    int source = memory_file(input), ends[2], failure;
    if (git->complaints < 0 || source < 0 || pipe2(ends, O_CLOEXEC) != 0) {
        failure = errno;
    } else {
        fcntl(ends[0], F_SETPIPE_SZ, PIPE_SIZE); /* if refused, it is only slower */
        git->output = fdopen(ends[0], "r");
        failure = git->output ? spawn(git, repo, mode, arguments, source, ends[1]) : errno;
        close(ends[1]);
    }
    if (source >= 0)
        close(source);
    if (!failure)
        return g_steal_pointer(&git);
    git->pid = 0;
    pt_error_set(error, PT_ERROR_SYSTEM, "cannot run git: %s%s", g_strerror(failure),
                 failure == ENOENT ? "; install git 2.31 or later" : "");
    return NULL;
}

static bool wait_for(PtGit *git)
{
    int status = 0;
    while (waitpid(git->pid, &status, 0) < 0 && errno == EINTR)
        ;
    git->pid = 0;
    return status == 0;
}

void pt_git_free(PtGit *git)
{
    if (!git)
        return;
    if (git->output)
        fclose(git->output);
    if (git->pid) {
        kill(git->pid, SIGTERM);
        wait_for(git);
    }
    if (git->complaints >= 0)
        close(git->complaints);
    free(git->record);
    g_free(git);
}

const char *pt_git_read_until(PtGit *git, char end)
{
    ssize_t length = getdelim(&git->record, &git->record_capacity, end, git->output);
    if (length <= 0)
        return NULL;
    if (git->record[length - 1] == end)
        git->record[length - 1] = '\0';
    return git->record;
}

bool pt_git_read(PtGit *git, char *bytes, size_t size)
{
    if (bytes)
        return fread(bytes, 1, size, git->output) == size;
    char skipped[16384];
    for (size_t piece; size; size -= piece) {
        piece = MIN(size, sizeof skipped);
        if (fread(skipped, 1, piece, git->output) != piece)
            return false;
    }
    return true;
}

bool pt_git_finish(PtGit *git, bool understood, GError **error)
{
    while (pt_git_read(git, NULL, PIPE_SIZE))
        ;
    if (wait_for(git))
        return understood ||
               pt_fail(error, PT_ERROR_SYSTEM, "git's output is incomplete; check the clone with `git fsck`");
    char said[MAX_COMPLAINT + 1] = {0};
    bool heard = pread(git->complaints, said, MAX_COMPLAINT, 0) > 0;
    return pt_fail(error, PT_ERROR_SYSTEM, "git: %s", heard ? g_strstrip(said) : "it failed without a word");
}

GStrv pt_git_lines(const PtRepo *repo, PtGitMode mode, const char *const *arguments, const GString *input,
                   GError **error)
{
    g_autoptr(PtGit) git = pt_git_start(repo, mode, arguments, input, error);
    if (!git)
        return NULL;
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    for (const char *line; (line = pt_git_read_until(git, '\n'));)
        g_strv_builder_add(lines, line);
    return pt_git_finish(git, true, error) ? g_strv_builder_end(lines) : NULL;
}
