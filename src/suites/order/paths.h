/* What a test's file and a changed file have in common, as hashes that are compared without their text. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* For "src/net/tests/test_http_client.py". All zero for no path. */
typedef struct {
    uint32_t stem;    /* "test_http_client" */
    uint32_t subject; /* "httpclient": the stem's words but "test" and its like */
    uint32_t folder;  /* "net": the nearest folder that is not "tests" or its like */
    uint64_t words;   /* one bit for each of "http" and "client" */
} PtPathKeys;

PtPathKeys pt_path_keys(const char *path);

typedef struct {
    bool own;       /* the test's file changed */
    bool subject;   /* the file that it is named after changed */
    bool folder;    /* a file changed in a folder named like its own */
    float likeness; /* the largest share of its name's words that one changed file has */
} PtCloseness;

typedef struct PtChangedPaths PtChangedPaths;

PtChangedPaths *pt_changed_paths_index(const GPtrArray *paths);
void pt_changed_paths_free(PtChangedPaths *changed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtChangedPaths, pt_changed_paths_free)

PtCloseness pt_changed_paths_compare(const PtChangedPaths *changed, const PtPathKeys *test);
