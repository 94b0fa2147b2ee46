#include "app/watch/process_tree.h"

#include "app/watch/descriptors.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

struct PtProcessTree {
    GArray *spared; /* pid_t: children that we had before the command */
};

typedef struct {
    pid_t pid;
    pid_t parent;
} Process;

static char *read_process_file(pid_t pid, const char *name, gsize *length)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, length, NULL) ? text : NULL;
}

/* Returns -1 for a process that has ended. */
static pid_t parent_of(pid_t pid)
{
    /* The file reads "pid (name) state parent ...", and a name may hold brackets. */
    g_autofree char *status = read_process_file(pid, "stat", NULL);
    const char *after_name = status ? strrchr(status, ')') : NULL;
    if (!after_name || strlen(after_name) < sizeof ") S 1" || after_name[2] == 'Z')
        return -1;
    return (pid_t)g_ascii_strtoll(after_name + strlen(") S "), NULL, 10);
}

static bool holds(const GArray *pids, pid_t pid)
{
    for (guint i = 0; pids && i < pids->len; i++)
        if (g_array_index(pids, pid_t, i) == pid)
            return true;
    return false;
}

/* Returns our living descendants, parents first, without those at or below `spared`. */
static GArray *list_descendants(const GArray *spared)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Process));
    g_autoptr(GDir) folder = g_dir_open("/proc", 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        Process process = {.pid = (pid_t)g_ascii_strtoll(name, NULL, 10)};
        if (process.pid > 0 && !holds(spared, process.pid)) {
            process.parent = parent_of(process.pid);
            g_array_append_val(all, process);
        }
    }

    GArray *found = g_array_new(FALSE, FALSE, sizeof(pid_t));
    for (guint visited = 0; visited <= found->len; visited++) {
        pid_t parent = visited ? g_array_index(found, pid_t, visited - 1) : getpid();
        for (guint i = 0; i < all->len; i++)
            if (g_array_index(all, Process, i).parent == parent)
                g_array_append_val(found, g_array_index(all, Process, i).pid);
    }
    return found;
}

PtProcessTree *pt_process_tree_new(void)
{
    PtProcessTree *tree = g_new0(PtProcessTree, 1);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    tree->spared = list_descendants(NULL);
    return tree;
}

void pt_process_tree_free(PtProcessTree *tree)
{
    if (tree)
        g_array_unref(tree->spared);
    g_free(tree);
}

guint pt_process_tree_signal(const PtProcessTree *tree, int signal_number)
{
    g_autoptr(GArray) pids = list_descendants(tree->spared);
    guint reached = 0;
    for (guint i = 0; i < pids->len; i++)
        reached += kill(g_array_index(pids, pid_t, i), signal_number) == 0;
    return reached;
}

pid_t pt_process_fork_aside(int *socket)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;
    pid_t child = fork();
    *socket = ends[child == 0];
    close(ends[child != 0]);
    if (child < 0)
        pt_descriptor_close(socket);
    if (child == 0) {
        for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
            pt_descriptor_release(fd);
        pt_descriptors_close_except(socket, 1);
    }
    return child;
}

bool pt_process_is_running(pid_t pid)
{
    return parent_of(pid) >= 0;
}

bool pt_process_is_named(pid_t pid, const char *name)
{
    g_autofree char *found = read_process_file(pid, "comm", NULL);
    return found && g_str_equal(g_strchomp(found), name);
}

void pt_process_rename(const char *name)
{
    gsize length = 0;
    g_autofree char *arguments = read_process_file(getpid(), "cmdline", &length);
    prctl(PR_SET_NAME, name);
    if (arguments && g_str_equal(arguments, program_invocation_name)) {
        memset(program_invocation_name, 0, length);
        g_strlcpy(program_invocation_name, name, length);
    }
}
