#include "base/embedded.h"

#include "embedded_list.h"

#define DECLARE(symbol, path) extern const char pt_embedded_##symbol##_start[], pt_embedded_##symbol##_end[];
#define ENTRY(symbol, path) {path, pt_embedded_##symbol##_start, pt_embedded_##symbol##_end},

PT_EMBEDDED_FILES(DECLARE)

const PtEmbeddedFile *pt_embedded_files(void)
{
    static const PtEmbeddedFile files[] = {PT_EMBEDDED_FILES(ENTRY){NULL, NULL, NULL}};
    return files;
}

const PtEmbeddedFile *pt_embedded_find(const char *path)
{
    for (const PtEmbeddedFile *file = pt_embedded_files(); file->path; file++)
        if (g_str_equal(file->path, path))
            return file;
    return NULL;
}

GBytes *pt_embedded_bytes(const char *path)
{
    const PtEmbeddedFile *file = pt_embedded_find(path);
    return file ? g_bytes_new_static(file->start, (gsize)(file->end - file->start)) : NULL;
}
