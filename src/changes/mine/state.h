/* The inside of a mined history, for the files that build, store and search it. */
#pragma once

#include "changes/mine/lines.h"
#include "changes/mine/mined.h"
#include "git/attributes.h"

enum {
    PT_SEGMENT_COMMITS = 256
};

/* The version of a file in one parent, and how it became the new one. */
typedef struct {
    uint32_t source; /* the change that made that version, or PT_NO_INDEX if it is before a shallow boundary */
    uint32_t first_edit, n_edits;
} PtBase;

typedef enum {
    PT_COLUMN_COMMITS,
    PT_COLUMN_PARENTS,
    PT_COLUMN_CHANGES,
    PT_COLUMN_LINKS,
    PT_COLUMN_BASES,
    PT_COLUMN_EDITS,
    PT_COLUMN_COUNT
} PtColumn;

typedef struct {
    GBytes *packed;      /* its messages as they were stored, or NULL */
    GPtrArray *messages; /* NULL until unpacked */
    uint64_t digest;     /* of it and all before it, once stored */
} PtSegment;

struct PtMinedState {
    GArray *columns[PT_COLUMN_COUNT];
    GPtrArray *names;
    GHashTable *name_numbers; /* each + 1 */
    GArray *segments;
    GMutex unpacking;
    uint32_t *authors; /* per identity */
    bool has_mailmap;
    PtAttributes *attributes; /* NULL until pt_mine has read them */
    uint32_t *slots;          /* commits by the start of their id, each + 1 */
    uint32_t n_slots, n_slotted;
};

#define PT_COLUMN(mined, column, Type) ((Type *)(void *)(mined)->state->columns[PT_COLUMN_##column]->data)

PtMined *pt_mined_new(void);
/* Points the public fields at the columns, after those have changed. */
void pt_mined_sync(PtMined *mined);
uint32_t pt_mined_intern(PtMined *mined, const char *name);
/* Adds the message of the next commit, and takes it over. */
void pt_mined_add_message(PtMined *mined, char *message);
/* How many items of `column` the first `commits` commits own. */
uint32_t pt_mined_column_end(const PtMined *mined, PtColumn column, uint32_t commits);
void pt_mined_truncate(PtMined *mined, uint32_t commits);
/* The one commit whose id starts with these 7 or more hex digits, or PT_NO_INDEX. */
uint32_t pt_mined_find_start(PtMined *mined, const PtOid *start, size_t digits);
/* Numbers the people, including the identity `extra` unless it is PT_NO_INDEX. */
bool pt_mined_map_authors(PtMined *mined, const PtRepo *repo, uint32_t extra, GError **error);
