/* Git's output, and the mined history as it is stored. The linker puts the functions here in place of those that start
 * git: they run it only to record a seed, and else give an input's next message as its output. */
#include "../fuzz.h"

#include "changes/mine/segments.h"
#include "changes/mine/state.h"
#include "changes/origins/ranker.h"
#include "changes/risk/risk.h"
#include "git/attributes.h"

#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

int __real_posix_spawn_file_actions_adddup2(posix_spawn_file_actions_t *actions, int from, int to);
int __wrap_posix_spawn_file_actions_adddup2(posix_spawn_file_actions_t *actions, int from, int to);
int __wrap_posix_spawnp(pid_t *pid, const char *program, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const *words, char *const *environment);

enum {
    NO_PROCESS = G_MAXINT, /* above any pid */
    PIPE_BYTES = 1 << 16,
};

static int descriptors[STDERR_FILENO + 1];
static GString *recording;
static PtSlice outputs = {"", ""};

int __wrap_posix_spawn_file_actions_adddup2(posix_spawn_file_actions_t *actions, int from, int to)
{
    descriptors[to] = from;
    return __real_posix_spawn_file_actions_adddup2(actions, from, to);
}

static GBytes *record(char *const *words, char *const *environment)
{
    int output = memfd_create("output", MFD_CLOEXEC);
    GPid pid = 0;
    g_assert_true(g_spawn_async_with_fds(NULL, (char **)words, (char **)environment,
                                         G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &pid,
                                         descriptors[STDIN_FILENO], output, descriptors[STDERR_FILENO], NULL));
    waitpid(pid, NULL, 0);
    char *said = g_malloc(PIPE_BYTES);
    ssize_t size = pread(output, said, PIPE_BYTES, 0);
    close(output);
    g_string_append(g_string_append_len(recording, said, size), PT_FUZZ_BREAK);
    return g_bytes_new_take(said, (size_t)size);
}

int __wrap_posix_spawnp(pid_t *pid, G_GNUC_UNUSED const char *program,
                        G_GNUC_UNUSED const posix_spawn_file_actions_t *actions,
                        G_GNUC_UNUSED const posix_spawnattr_t *attributes, char *const *words, char *const *environment)
{
    g_autoptr(GBytes) output = recording ? record(words, environment) : pt_fuzz_take_message(&outputs);
    PtSlice text = pt_fuzz_slice(output);
    g_assert_cmpint(write(descriptors[STDOUT_FILENO], text.at, MIN(pt_slice_length(text), PIPE_BYTES)), >=, 0);
    *pid = NO_PROCESS;
    return 0;
}

static PtRepo *repo;
static PtMineOptions mining = {.project = "default", .threads = 1};
static PtRiskOptions scoring = {.recipe = {.wait = 1, .threads = 1}, .fix_threshold = PT_FIX_THRESHOLD};

static void make_repository(void)
{
    static const char script[] =
        "git init -q -b main repo; cd repo; git config user.name A; git config user.email a@example.test\n"
        "save() { git add -A; git commit -qm \"$1\"; }\n"
        "printf 'int a;\\nint b;\\nint c;\\n' >a.c; echo 'B <a@example.test>' >.mailmap; save Start\n"
        "git checkout -qb side; echo 'if (d) e();' >>a.c; save 'Add d'; git checkout -q main\n"
        "echo text >b.md; save Docs; git merge -q --no-edit side; git mv a.c c.c; sed -i s/b/x/ c.c\n"
        "save \"fix: a crash\n\nFixes: $(git rev-parse side)\"; sed -i s/x/y/ c.c; save Rename";
    const char *environment[] = {"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_DATE=1769851800 +0100",
                                 "GIT_COMMITTER_DATE=1769851800 +0100", NULL, NULL};
    g_autofree char *path = g_strconcat("PATH=", g_getenv("PATH"), NULL);
    environment[3] = path;
    int status = -1;
    g_spawn_sync(pt_fuzz_path("."), (char **)(const char *[]){"/bin/sh", "-ec", script, NULL}, (char **)environment,
                 G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, NULL, &status, NULL);
    g_assert_cmpint(status, ==, 0);
}

static void start_recording(void)
{
    recording = g_string_new(NULL);
    make_repository();
    repo = pt_repo_open(pt_fuzz_path("repo"), NULL);
    mining.fixes = pt_fix_model_load(NULL, NULL);
    mining.ranker = pt_origin_ranker_load(NULL, NULL);
    scoring.model = pt_risk_model_load(NULL, NULL);
    g_assert_true(repo && pt_repo_resolve(repo, "HEAD", &mining.tip, NULL));
    g_string_truncate(recording, 0);
}

static bool assess(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PtRisk) risk = pt_risk_assess(repo, &mining, &(PtChangeRequest){.revision = "HEAD"}, &scoring, &error);
    pt_fuzz_check_refusal(risk, error);
    return risk != NULL;
}

static void fuzz_git(GBytes *input)
{
    outputs = pt_fuzz_slice(input);
    assess();
}

static void sow_git(GPtrArray *seeds)
{
    start_recording();
    g_assert_true(assess());
    g_ptr_array_add(seeds, g_string_free_to_bytes(g_steal_pointer(&recording)));
}

/* Of a branch, with its uncommitted and untracked files. */
static bool list_paths(void)
{
    g_autoptr(GError) error = NULL;
    PtChange change;
    bool found = pt_change_find(repo, &(PtChangeRequest){.since = "side", .with_commits = true}, &change, &error);
    g_autoptr(GPtrArray) paths = found ? pt_change_paths(repo, &change, &error) : NULL;
    pt_fuzz_check_refusal(paths, error);
    return paths && paths->len;
}

static void fuzz_git_paths(GBytes *input)
{
    outputs = pt_fuzz_slice(input);
    list_paths();
}

static void sow_git_paths(GPtrArray *seeds)
{
    start_recording();
    g_autoptr(GBytes) text = g_bytes_new_static("int e;\n", strlen("int e;\n"));
    pt_fuzz_write("repo/c.c", text);
    pt_fuzz_write("repo/new.c", text);
    g_assert_true(list_paths());
    g_ptr_array_add(seeds, g_string_free_to_bytes(g_steal_pointer(&recording)));
}

/* An input is a .gitattributes file, then paths, one to a line. */
static void fuzz_attributes(GBytes *input)
{
    static const char tree[] = "100644 blob 1\t.gitattributes\0" PT_FUZZ_BREAK;
    PtSlice rest = pt_fuzz_slice(input);
    g_autofree char *file = pt_fuzz_take(&rest, PT_FUZZ_BREAK);
    g_autoptr(GString) transcript = g_string_new_len(tree, sizeof tree - 1);
    g_string_append_printf(transcript, "%zu\n%s\n", strlen(file), file);
    outputs = (PtSlice){transcript->str, transcript->str + transcript->len};
    g_autoptr(GError) error = NULL;
    g_autoptr(PtAttributes) attributes = pt_attributes_read(repo, &error);
    pt_fuzz_check_refusal(attributes, error);
    while (attributes && rest.at < rest.end) {
        g_autofree char *path = pt_fuzz_take(&rest, "\n");
        for (PtAttribute attribute = 0; attribute < PT_ATTRIBUTE_COUNT; attribute++)
            g_assert_cmpint(pt_attributes_hold(attributes, attribute, path, false), <=,
                            pt_attributes_hold(attributes, attribute, path, true));
    }
}

static void sow_attributes(GPtrArray *seeds)
{
    static const char seed[] =
        "# ours\n*.c text linguist-generated\r\n/lib/**/[a-c]?.js linguist-vendored=true\n"
        "\"a b\\303\\251/**\" -linguist-vendored !linguist-generated" PT_FUZZ_BREAK "src/a.c\nlib/x/y/b1.js\na bé/c";
    start_recording();
    g_string_free(g_steal_pointer(&recording), TRUE);
    g_ptr_array_add(seeds, g_bytes_new_static(seed, strlen(seed)));
}

static GBytes *stored_transcript; /* of an assessment that finds the history in the store */
static GBytes *packed_messages;
static uint64_t fingerprint;

/* An input is a segment's records, unpacked. */
static void fuzz_segment(GBytes *input)
{
    g_autoptr(GBytes) records = pt_fuzz_pack(input);
    g_autoptr(GByteArray) body = g_byte_array_new(), segment = g_byte_array_new();
    pt_put_block(body, g_bytes_get_data(records, NULL), g_bytes_get_size(records));
    pt_put_block(body, g_bytes_get_data(packed_messages, NULL), g_bytes_get_size(packed_messages));
    pt_put_u64(segment, XXH3_64bits_withSeed(body->data, body->len, fingerprint));
    g_byte_array_append(segment, body->data, body->len);
    g_autoptr(GBytes) data = g_bytes_new(segment->data, segment->len);

    g_autoptr(PtTransaction) undo = pt_store_begin(mining.store, NULL);
    g_assert_true(undo && pt_store_execute(mining.store, "UPDATE change_segments SET data = ?1",
                                           PT_VALUES(PT_BYTES(data)), NULL));
    fuzz_git(stored_transcript);
}

bool __real_pt_segments_load(const PtSegmentPlace *place, PtMined *mined, GError **error);
bool __wrap_pt_segments_load(const PtSegmentPlace *place, PtMined *mined, GError **error);

bool __wrap_pt_segments_load(const PtSegmentPlace *place, PtMined *mined, GError **error)
{
    fingerprint = place->fingerprint;
    return __real_pt_segments_load(place, mined, error);
}

static void sow_segment(GPtrArray *seeds)
{
    start_recording();
    mining.store = pt_store_open("", PT_STORE_UPDATE, NULL);
    PtMineOptions earlier = mining; /* so that the assessment mines on from the segment */
    g_assert_true(pt_repo_resolve(repo, "HEAD~2", &earlier.tip, NULL));
    pt_mined_free(pt_mine(repo, &earlier, NULL));
    g_string_truncate(recording, 0);
    PtTransaction *undo = pt_store_begin(mining.store, NULL);
    g_assert_true(assess());
    pt_transaction_free(undo);
    stored_transcript = g_string_free_to_bytes(g_steal_pointer(&recording));

    g_autoptr(PtQuery) query = pt_store_query(mining.store, "SELECT data FROM change_segments", NULL);
    g_assert_true(pt_query_next(query));
    g_autoptr(GBytes) segment = pt_query_copy_bytes(query, 0);
    PtReader in = pt_reader_of_bytes(segment);
    pt_get_u64(&in);
    PtReader records = pt_get_block(&in), messages = pt_get_block(&in);
    packed_messages = g_bytes_new(messages.at, pt_reader_left(&messages));
    g_ptr_array_add(seeds, pt_fuzz_unpack(g_bytes_new(records.at, pt_reader_left(&records))));
}

PT_FUZZ(git, fuzz_git, sow_git,
        PT_FUZZ_BREAK "| missing\n|encoding latin1\n|160000|120000|000000|::|R100|-1|99999999999999999999", 400)
PT_FUZZ(attributes, fuzz_attributes, sow_attributes, "/**/|[attr]|[!|\\|\"|=false|\xef\xbb\xbf", 500)
PT_FUZZ(git_paths, fuzz_git_paths, sow_git_paths, PT_FUZZ_BREAK "| missing\n|::|R100", 200)
PT_FUZZ(segment, fuzz_segment, sow_segment, PT_FUZZ_FLOATS, 150)
