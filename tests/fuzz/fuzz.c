#include "fuzz.h"

#include "base/compare.h"
#include "base/packing.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

static GPtrArray *targets; /* filled by constructors, before main */
static char *folder, *seed_folder;

void pt_fuzz_register(const PtFuzzTarget *target)
{
    if (!targets)
        targets = g_ptr_array_new();
    g_ptr_array_add(targets, (void *)target);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int kind,
                        G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const PtFuzzTarget *pt_fuzz_start(const char *name)
{
    for (guint i = 0; i < targets->len; i++) {
        const PtFuzzTarget *target = targets->pdata[i];
        if (!name)
            puts(target->name);
        if (g_strcmp0(name, target->name) != 0)
            continue;
        g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
        g_autofree char *seeds = g_canonicalize_filename("tests/fuzz/seeds", NULL);
        g_assert_true(g_file_test(seeds, G_FILE_TEST_IS_DIR)); /* it is run from the top of the source tree */
        seed_folder = g_canonicalize_filename(name, seeds);
        folder = g_dir_make_tmp("portent-fuzz-XXXXXX", NULL);
        g_assert_true(folder && atexit(remove_folder) == 0);
        return target;
    }
    if (name)
        fprintf(stderr, "There is no fuzz target named %s.\n", name);
    exit(name != NULL);
}

GPtrArray *pt_fuzz_seeds(const PtFuzzTarget *target)
{
    GPtrArray *seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    if (target->sow)
        target->sow(seeds);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) files = g_dir_open(seed_folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));)
        g_ptr_array_add(paths, g_build_filename(seed_folder, name, NULL));
    g_ptr_array_sort(paths, pt_compare_texts);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *contents = NULL;
        size_t size = 0;
        g_assert_true(g_file_get_contents(paths->pdata[i], &contents, &size, NULL));
        g_ptr_array_add(seeds, g_bytes_new(contents, size));
    }
    return seeds;
}

const char *pt_fuzz_path(const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_intern_string(path);
}

const char *pt_fuzz_write(const char *name, GBytes *contents)
{
    const char *path = pt_fuzz_path(name);
    PtSlice bytes = pt_fuzz_slice(contents);
    unlink(path); /* overwriting would wait for the disk */
    int file = creat(path, 0600);
    g_assert_true(write(file, bytes.at, pt_slice_length(bytes)) == (ssize_t)pt_slice_length(bytes));
    close(file);
    return path;
}

PtSlice pt_fuzz_slice(GBytes *input)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(input, &size);
    bytes = size ? bytes : "";
    return (PtSlice){bytes, bytes + size};
}

static PtSlice take_until(PtSlice *rest, const char *separator)
{
    const char *end = pt_slice_find(*rest, separator);
    PtSlice taken = {rest->at, end ? end : rest->end};
    rest->at = end ? end + strlen(separator) : rest->end;
    return taken;
}

char *pt_fuzz_take(PtSlice *rest, const char *separator)
{
    PtSlice taken = take_until(rest, separator);
    return g_strndup(taken.at, pt_slice_length(taken));
}

GBytes *pt_fuzz_take_message(PtSlice *rest)
{
    PtSlice taken = take_until(rest, PT_FUZZ_BREAK);
    return g_bytes_new(taken.at, pt_slice_length(taken));
}

PtSlice pt_fuzz_take_piece(PtSlice *rest)
{
    size_t left = pt_slice_length(*rest), wanted = 1 + (left * 31 + (uint8_t)pt_slice_peek(*rest, 0)) % (23 + left / 8);
    PtSlice piece = {rest->at, rest->at + MIN(wanted, left)};
    rest->at = piece.end;
    return piece;
}

void pt_fuzz_collect(const char *bytes, size_t size, void *string)
{
    g_string_append_len(string, bytes, (gssize)size);
}

void pt_fuzz_check_refusal(bool accepted, const GError *error)
{
    g_assert_true(accepted ? !error : error && *error->message);
}

GBytes *pt_fuzz_seal_model(GBytes *body)
{
    GByteArray *file = g_bytes_unref_to_array(g_bytes_ref(body));
    pt_put_u64(file, XXH3_64bits(file->data, file->len));
    g_autoptr(GByteArray) roomy = file;
    return g_bytes_new(roomy->data, roomy->len);
}

GBytes *pt_fuzz_unseal_model(GBytes *file)
{
    g_autoptr(GBytes) taken = file;
    return g_bytes_new_from_bytes(taken, 0, g_bytes_get_size(taken) - sizeof(uint64_t));
}

GBytes *pt_fuzz_unpack(GBytes *frame)
{
    g_autoptr(GBytes) taken = frame;
    return pt_unpack(g_bytes_get_data(taken, NULL), g_bytes_get_size(taken), G_MAXINT);
}

GBytes *pt_fuzz_pack(GBytes *plain)
{
    PtSlice bytes = pt_fuzz_slice(plain);
    return pt_pack(bytes.at, pt_slice_length(bytes));
}
