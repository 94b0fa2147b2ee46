#include "app/watch/masks.h"

#include "app/watch/descriptors.h"

#include <fcntl.h>
#include <string.h>

enum {
    MAX_FILE_BYTES = 4 << 20
};

struct PtMasks {
    PtRedactor *redactor;
    char *path; /* the file holds values that each end with a NUL */
    gsize size;
    GHashTable *known;
};

static void note_mask(const char *value, void *data)
{
    PtMasks *masks = data;
    if (masks->size > MAX_FILE_BYTES || !g_hash_table_add(masks->known, g_strdup(value)))
        return;
    masks->size += strlen(value) + 1;
    int fd = open(masks->path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
    pt_descriptor_write(fd, value, strlen(value) + 1, 0);
    pt_descriptor_close(&fd);
}

PtMasks *pt_masks_open(PtRedactor *redactor)
{
    const char *folder = g_getenv("RUNNER_TEMP");
    if (!folder || !*folder)
        return NULL;
    PtMasks *masks = g_new0(PtMasks, 1);
    masks->redactor = redactor;
    masks->path = g_build_filename(folder, "portent-masks", NULL);
    masks->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    g_autofree char *values = NULL;
    if (g_file_get_contents(masks->path, &values, &masks->size, NULL))
        for (const char *value = values; value < values + masks->size; value += strlen(value) + 1) {
            g_hash_table_add(masks->known, g_strdup(value));
            pt_redactor_add_secret(redactor, value);
        }
    pt_redactor_on_mask(redactor, note_mask, masks);
    return masks;
}

void pt_masks_free(PtMasks *masks)
{
    if (!masks)
        return;
    pt_redactor_on_mask(masks->redactor, NULL, NULL);
    g_hash_table_unref(masks->known);
    g_free(masks->path);
    g_free(masks);
}
