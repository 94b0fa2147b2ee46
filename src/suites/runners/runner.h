/* What each runner supplies. Private to suites/runners. */
#pragma once

#include "base/slice.h"
#include "suites/runners/runners.h"

#include <jansson.h>

/* A listing as it is read. */
typedef struct {
    PtListing *listing;
    GString *heading;  /* for listings in sections */
    GPtrArray *queued; /* owned names whose section is named after them */
    bool ended;        /* what follows is a summary */
    bool failed;       /* the runner says that it could not list them all */
} PtListingReader;

struct PtRunner {
    const char *name, *list_command;
    const char *adapter; /* an embedded file, or NULL */
    bool lists_files;
    void (*read_line)(PtListingReader *reader, PtSlice line);
    void (*read_json)(PtListingReader *reader, json_t *document); /* or NULL */
    /* Appends the name that reports have for `id`; NULL where that is the id. */
    void (*append_name)(GString *out, const char *id);
    /* Appends the file of `id`; NULL where pt_test_append_file finds it. */
    void (*append_file)(GString *out, const char *id);
    void (*write)(const PtListing *listing, const uint32_t *chosen, size_t count, GString *out);
};

extern const PtRunner pt_runner_plain, pt_runner_pytest, pt_runner_jest, pt_runner_rspec, pt_runner_go, pt_runner_ctest,
    pt_runner_maven, pt_runner_gradle, pt_runner_nextest, pt_runner_dotnet;

/* An id that is empty or already there is left out. */
void pt_listing_add(PtListingReader *reader, PtSlice id);

static inline void pt_listing_add_text(PtListingReader *reader, const char *id)
{
    if (id)
        pt_listing_add(reader, pt_slice_of_text(id));
}

/* For ids of the form "GROUP TEST": the chosen tests of one group, in their order. */
typedef struct {
    char *name;
    GPtrArray *tests; /* lent */
    size_t listed;    /* how many the listing has */
} PtTestGroup;

/* Returns the groups (PtTestGroup *) in the order of their first chosen test. */
GPtrArray *pt_listing_groups(const PtListing *listing, const uint32_t *chosen, size_t count);

/* Appends "GROUP::TEST". */
void pt_append_grouped_name(GString *out, const char *id);

/* Appends `text` with a backslash before each of `special`. */
void pt_append_escaped(GString *out, const char *text, const char *special);
