#include "git/repo.h"

#include "git/process.h"

/* How a hook is told of its repository's parts. They do not apply to a repository that the user names. */
static const char *const PLACES[] = {
    "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR",
    "GIT_DIR",        "GIT_WORK_TREE"};

static const char *const SEALS[][2] = {
    {"GIT_CONFIG_NOSYSTEM", "1"},
    {"GIT_CONFIG_GLOBAL", "/dev/null"},
    {"GIT_ATTR_NOSYSTEM", "1"},
    {"GIT_NO_REPLACE_OBJECTS", "1"},
    {"GIT_GRAFT_FILE", "/dev/null"},
    {"GIT_NO_LAZY_FETCH", "1"},
    {"GIT_ALLOW_PROTOCOL", "none"},
    {"GIT_FLUSH", "0"},
    {"LC_ALL", "C"},
};

static void set_in_both(PtRepo *repo, const char *name, const char *value)
{
    repo->environment = g_environ_setenv(repo->environment, name, value, TRUE);
    repo->user_environment = g_environ_setenv(repo->user_environment, name, value, TRUE);
}

static void seal(PtRepo *repo)
{
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (char **entry = repo->user_environment; *entry; entry++)
        if (!g_str_has_prefix(*entry, "GIT_") || g_str_has_prefix(*entry, "GIT_EXEC_PATH="))
            g_strv_builder_add(kept, *entry);
    repo->environment = g_strv_builder_end(kept);
    for (size_t i = 0; i < G_N_ELEMENTS(SEALS); i++)
        repo->environment = g_environ_setenv(repo->environment, SEALS[i][0], SEALS[i][1], TRUE);

    for (size_t i = 0; i < G_N_ELEMENTS(PLACES); i++) {
        const char *place = g_environ_getenv(repo->user_environment, PLACES[i]);
        g_autofree char *absolute = place && *place ? g_canonicalize_filename(place, NULL) : NULL;
        if (absolute)
            set_in_both(repo, PLACES[i], absolute);
    }
    set_in_both(repo, "GIT_OPTIONAL_LOCKS", "0");
    set_in_both(repo, "GIT_LITERAL_PATHSPECS", "1");
    set_in_both(repo, "GIT_GLOB_PATHSPECS", "0");
    set_in_both(repo, "GIT_NOGLOB_PATHSPECS", "0");
    set_in_both(repo, "GIT_ICASE_PATHSPECS", "0");
    set_in_both(repo, "GIT_DIR", repo->git_folder);
    if (repo->top)
        set_in_both(repo, "GIT_WORK_TREE", repo->top);
}

static void read_shallow(PtRepo *repo, const char *common_folder)
{
    g_autofree char *path = g_build_filename(common_folder, "shallow", NULL), *text = NULL;
    size_t size = 0, length = 2 * repo->oid_size;
    if (!g_file_get_contents(path, &text, &size, NULL))
        return;
    PtOid commit;
    for (size_t at = 0; at + length <= size && pt_oid_parse(text + at, length, &commit); at += length + 1)
        g_array_append_val(repo->shallow, commit);
}

static bool has_promisor_pack(const char *common_folder)
{
    g_autofree char *path = g_build_filename(common_folder, "objects", "pack", NULL);
    g_autoptr(GDir) packs = g_dir_open(path, 0, NULL);
    for (const char *name; packs && (name = g_dir_read_name(packs));)
        if (g_str_has_suffix(name, ".promisor"))
            return true;
    return false;
}

PtRepo *pt_repo_open(const char *folder, GError **error)
{
    g_autoptr(PtRepo) repo = g_new0(PtRepo, 1);
    repo->shallow = g_array_new(FALSE, FALSE, sizeof(PtOid));
    repo->user_environment = g_get_environ();
    for (size_t i = 0; folder && i < G_N_ELEMENTS(PLACES); i++)
        repo->user_environment = g_environ_unsetenv(repo->user_environment, PLACES[i]);

    g_autofree char *start = g_canonicalize_filename(folder ? folder : ".", NULL);
    PtRepo unopened = {.git_folder = start, .user_environment = repo->user_environment};
    g_auto(GStrv) facts =
        pt_git_lines(&unopened, PT_GIT_AS_USER,
                     PT_GIT_ARGUMENTS("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir",
                                      "--show-object-format", "--is-inside-work-tree", "--show-cdup"),
                     NULL, error);
    if (facts && (g_strv_length(facts) < 4 || facts[0][0] != '/')) {
        pt_error_set(error, PT_ERROR_SYSTEM, "this git is too old; install git 2.31 or later");
        return NULL;
    }
    if (!facts) {
        g_prefix_error(error, "cannot read a repository at %s (--repo names another): ", start);
        return NULL;
    }
    repo->git_folder = g_strdup(facts[0]);
    repo->oid_size = g_str_equal(facts[2], "sha256") ? 32 : 20;
    g_autofree char *physical = realpath(start, NULL);
    if (g_str_equal(facts[3], "true") && facts[4])
        repo->top = g_canonicalize_filename(facts[4], physical);
    repo->partial = has_promisor_pack(facts[1]);
    read_shallow(repo, facts[1]);
    seal(repo);
    return g_steal_pointer(&repo);
}

void pt_repo_free(PtRepo *repo)
{
    if (!repo)
        return;
    g_free(repo->git_folder);
    g_free(repo->top);
    g_array_unref(repo->shallow);
    g_strfreev(repo->environment);
    g_strfreev(repo->user_environment);
    g_free(repo);
}

bool pt_repo_is_boundary(const PtRepo *repo, const PtOid *commit)
{
    for (guint i = 0; i < repo->shallow->len; i++)
        if (pt_oid_equal(&g_array_index(repo->shallow, PtOid, i), commit))
            return true;
    return false;
}

/* The revision travels on standard input, where it cannot be an option. */
static bool look_up(const PtRepo *repo, const char *revision, const char *suffix, PtOid *oid, GError **error)
{
    *oid = (PtOid){0};
    if (!*revision || strchr(revision, '\n'))
        return true;
    g_autoptr(GString) input = g_string_new(NULL);
    g_string_printf(input, "%s%s\n", revision, suffix);
    g_auto(GStrv) lines =
        pt_git_lines(repo, PT_GIT_SEALED, PT_GIT_ARGUMENTS("cat-file", "--batch-check=%(objectname)"), input, error);
    if (lines && lines[0] && !pt_oid_parse(lines[0], strlen(lines[0]), oid))
        *oid = (PtOid){0};
    return lines != NULL;
}

bool pt_repo_resolve(const PtRepo *repo, const char *revision, PtOid *commit, GError **error)
{
    /* ":/text" would take the suffix as part of its text, and always names a commit. */
    if (!look_up(repo, revision, g_str_has_prefix(revision, ":/") ? "" : "^{commit}", commit, error))
        return false;
    if (!pt_oid_is_none(commit) || g_str_equal(revision, "HEAD"))
        return true;
    return pt_fail(error, PT_ERROR_NOT_FOUND, "\"%s\" does not name one commit of this repository%s", revision,
                   repo->shallow->len ? "; the clone is shallow: " PT_DEEPEN_ADVICE
                                      : "; give a branch, tag or hash that `git log --all` shows, or fetch it first");
}

bool pt_oid_parse(const char *text, size_t length, PtOid *oid)
{
    *oid = (PtOid){0};
    if (length > 2 * (size_t)PT_OID_SIZE)
        return false;
    for (size_t i = 0; i < length; i++) {
        int digit = g_ascii_xdigit_value(text[i]);
        if (digit < 0)
            return false;
        oid->bytes[i / 2] |= (uint8_t)(i % 2 ? digit : digit << 4);
    }
    return length > 0;
}

char *pt_oid_format(const PtRepo *repo, const PtOid *oid, char text[PT_OID_TEXT_SIZE])
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < repo->oid_size; i++) {
        text[2 * i] = digits[oid->bytes[i] >> 4];
        text[2 * i + 1] = digits[oid->bytes[i] & 15];
    }
    text[2 * repo->oid_size] = '\0';
    return text;
}

void pt_oid_append(GString *out, const PtRepo *repo, const PtOid *oid, char end)
{
    char text[PT_OID_TEXT_SIZE];
    g_string_append(out, pt_oid_format(repo, oid, text));
    g_string_append_c(out, end);
}

bool pt_oid_is_none(const PtOid *oid)
{
    return pt_oid_equal(oid, &(PtOid){0});
}

guint pt_oid_hash(const void *oid)
{
    guint hash;
    memcpy(&hash, oid, sizeof hash);
    return hash;
}

gboolean pt_oid_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(PtOid)) == 0;
}
