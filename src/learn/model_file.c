#include "learn/model_file.h"

#include "base/file.h"

#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#define MAGIC "PORTENTM"

enum {
    FORMAT_VERSION = 1,
    MAGIC_SIZE = sizeof MAGIC - 1,
    CHECKSUM_SIZE = 8,
    MAX_SECTIONS = 4096,
};

typedef struct {
    char *name;
    GByteArray *written; /* in a file being made */
    PtReader stored;     /* in a file that was read */
} Section;

struct PtModelFile {
    char *kind, *origin;
    GArray *sections;
    GBytes *bytes;
};

static void clear_section(void *data)
{
    Section *section = data;
    g_free(section->name);
    if (section->written)
        g_byte_array_unref(section->written);
}

PtModelFile *pt_model_file_new(const char *kind)
{
    PtModelFile *file = g_new0(PtModelFile, 1);
    file->kind = g_strdup(kind);
    file->sections = g_array_new(FALSE, FALSE, sizeof(Section));
    g_array_set_clear_func(file->sections, clear_section);
    return file;
}

void pt_model_file_free(PtModelFile *file)
{
    if (!file)
        return;
    g_free(file->kind);
    g_free(file->origin);
    g_array_unref(file->sections);
    g_bytes_unref(file->bytes);
    g_free(file);
}

static const Section *find_section(const PtModelFile *file, const char *name)
{
    for (unsigned i = 0; i < file->sections->len; i++)
        if (strcmp(g_array_index(file->sections, Section, i).name, name) == 0)
            return &g_array_index(file->sections, Section, i);
    return NULL;
}

static PtReader read_section(const Section *section)
{
    return section->written ? pt_reader(section->written->data, section->written->len) : section->stored;
}

GByteArray *pt_model_file_add(PtModelFile *file, const char *name)
{
    g_assert(!find_section(file, name) && file->sections->len < MAX_SECTIONS);
    Section section = {.name = g_strdup(name), .written = g_byte_array_new()};
    g_array_append_val(file->sections, section);
    return section.written;
}

GBytes *pt_model_file_encode(const PtModelFile *file)
{
    GByteArray *out = g_byte_array_new();
    g_byte_array_append(out, (const uint8_t *)MAGIC, MAGIC_SIZE);
    pt_put_u32(out, FORMAT_VERSION);
    pt_put_string(out, file->kind);
    pt_put_varint(out, file->sections->len);
    for (unsigned i = 0; i < file->sections->len; i++) {
        const Section *section = &g_array_index(file->sections, Section, i);
        PtReader contents = read_section(section);
        pt_put_string(out, section->name);
        pt_put_block(out, contents.at, pt_reader_left(&contents));
    }
    pt_put_u64(out, XXH3_64bits(out->data, out->len));
    return g_byte_array_free_to_bytes(out);
}

bool pt_model_file_save(const PtModelFile *file, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = pt_model_file_encode(file);
    return pt_file_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

/* Narrows `in` to what lies between the version and the checksum. */
static bool open_envelope(PtReader *in, const char *origin, GError **error)
{
    const uint8_t *start = pt_get_raw(in, MAGIC_SIZE);
    if (!start || memcmp(start, MAGIC, MAGIC_SIZE) != 0)
        return pt_fail(error, PT_ERROR_CORRUPT,
                       "%s is not a Portent model file; name one that `model train` or `retrain` wrote", origin);

    uint32_t version = pt_get_u32(in);
    bool sound = version > 0 && pt_reader_left(in) >= CHECKSUM_SIZE;
    if (sound) {
        in->end -= CHECKSUM_SIZE;
        PtReader checksum = pt_reader(in->end, CHECKSUM_SIZE);
        sound = pt_get_u64(&checksum) == XXH3_64bits(start, (size_t)(in->end - start));
    }
    if (!sound)
        return pt_fail(error, PT_ERROR_CORRUPT, "%s is damaged or cut short; copy or train it again", origin);
    if (version > FORMAT_VERSION)
        return pt_fail(error, PT_ERROR_NEWER,
                       "%s has model format %u, and this release reads up to %d; upgrade Portent", origin, version,
                       FORMAT_VERSION);
    return true;
}

PtModelFile *pt_model_file_decode(GBytes *bytes, const char *origin, GError **error)
{
    PtReader in = pt_reader_of_bytes(bytes);
    if (!open_envelope(&in, origin, error))
        return NULL;

    g_autofree char *kind = pt_get_string(&in);
    g_autoptr(PtModelFile) file = pt_model_file_new(g_strcanon(kind, G_CSET_a_2_z G_CSET_DIGITS "-_", '?'));
    file->origin = g_strdup(origin);
    file->bytes = g_bytes_ref(bytes);
    for (uint64_t left = pt_get_index(&in, MAX_SECTIONS + 1); left > 0; left--) {
        Section section = {.name = pt_get_string(&in)};
        section.stored = pt_get_block(&in);
        g_array_append_val(file->sections, section);
    }
    if (!pt_reader_done(&in)) {
        pt_error_set(error, PT_ERROR_CORRUPT, "%s is damaged; copy or train it again", origin);
        return NULL;
    }
    return g_steal_pointer(&file);
}

PtModelFile *pt_model_file_load(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        pt_error_set(error, PT_ERROR_INPUT, "%s is a folder or a pipe, not a model file; name the file itself", path);
        return NULL;
    }
    if (access(path, R_OK) != 0) {
        pt_error_set_errno(error, "cannot read the model %s", path);
        return NULL;
    }
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, error);
    if (!mapped)
        return NULL;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(mapped);
    return pt_model_file_decode(bytes, path, error);
}

PtModelFile *pt_model_file_pick(const char *kind, const char *const *paths, GBytes *built_in, GError **error)
{
    g_autoptr(PtModelFile) chosen = NULL;
    for (; paths && *paths; paths++) {
        g_autoptr(PtModelFile) file = pt_model_file_load(*paths, error);
        if (!file)
            return NULL;
        if (strcmp(file->kind, kind) == 0) {
            pt_model_file_free(chosen);
            chosen = g_steal_pointer(&file);
        }
    }
    if (chosen)
        return g_steal_pointer(&chosen);
    if (built_in)
        return pt_model_file_decode(built_in, "the built-in model", error);
    pt_error_set(error, PT_ERROR_NOT_FOUND, "there is no built-in %s model; give one with --model", kind);
    return NULL;
}

const char *pt_model_file_kind(const PtModelFile *file)
{
    return file->kind;
}

bool pt_model_file_has(const PtModelFile *file, const char *name)
{
    return find_section(file, name) != NULL;
}

PtReader pt_model_file_section(const PtModelFile *file, const char *name)
{
    const Section *section = find_section(file, name);
    if (section)
        return read_section(section);
    PtReader missing = pt_reader(NULL, 0);
    pt_reader_fail(&missing);
    return missing;
}

static const char *origin_of(const PtModelFile *file)
{
    return file->origin ? file->origin : "the new model";
}

bool pt_model_file_check(const PtModelFile *file, const char *name, const PtReader *section, GError **error)
{
    return pt_reader_done(section) || pt_fail(error, PT_ERROR_CORRUPT, "%s: its '%s' part is %s; train it again",
                                              origin_of(file), name, find_section(file, name) ? "damaged" : "missing");
}

PtClassifier *pt_model_file_classifier(const PtModelFile *file, const char *name, uint32_t n_features, GError **error)
{
    PtReader in = pt_model_file_section(file, name);
    g_autoptr(PtClassifier) model = NULL;
    if (!in.failed && !(model = pt_classifier_load(&in, error))) {
        g_prefix_error(error, "%s: ", origin_of(file));
        return NULL;
    }
    if (!pt_model_file_check(file, name, &in, error) || !model)
        return NULL;
    if (n_features && (model->n_features != n_features || model->n_classes != 2)) {
        pt_error_set(error, PT_ERROR_CORRUPT,
                     "%s: its '%s' part has %u features and %u classes, not %u and 2; train it again", origin_of(file),
                     name, model->n_features, model->n_classes, n_features);
        return NULL;
    }
    return g_steal_pointer(&model);
}
