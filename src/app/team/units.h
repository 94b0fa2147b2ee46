/* What travels between a mirror and the server: units, each a few tables' rows under one key. */
#pragma once

#include "store/rows.h"

/* The numbers are part of the protocol. A pull sends units in this order, so a run comes before its parts. */
typedef enum {
    /* Pulled */
    PT_UNIT_MUTES,
    PT_UNIT_ALIASES,
    PT_UNIT_CAUSE_MARKS,
    PT_UNIT_RUN,         /* id */
    PT_UNIT_SUMMARY,     /* id */
    PT_UNIT_READING,     /* id */
    PT_UNIT_LOG,         /* id */
    PT_UNIT_DELIVERIES,  /* id */
    PT_UNIT_MEMORY,      /* job, lineage */
    PT_UNIT_TEST_MEMORY, /* */
    PT_UNIT_TROUBLES,    /* build: its failed and flaky results alone */
    PT_UNIT_BUILD,       /* build */
    PT_UNIT_INDEX,    /* the head of the reports' index. A new one clears the rest, so that all parts are of one age. */
    PT_UNIT_POSTINGS, /* place */
    PT_UNIT_REPORT,   /* id */
    PT_UNIT_TRACKER,
    PT_UNIT_IMPORTS,
    /* Both pulled and pushed */
    PT_UNIT_MODEL,   /* job */
    PT_UNIT_COMMITS, /* scope */
    /* Pushed */
    PT_UNIT_RECORD,     /* id: the whole run */
    PT_UNIT_OUTCOME,    /* id, the source's digit and the outcome */
    PT_UNIT_DELIVERY,   /* id, the state's digit and the channel */
    PT_UNIT_MUTE,       /* job, pattern; with no row it was removed */
    PT_UNIT_ALIAS,      /* alias; the same */
    PT_UNIT_CAUSE_MARK, /* id */
    PT_UNIT_PART,       /* build, digest */
    PT_UNIT_DEFECT,     /* id */
    PT_UNIT_IMPORT,     /* source, entry */
    PT_UNIT_ASSESSMENT, /* kind, name */
    PT_UNIT_DEFECT_MODELS,
    PT_UNIT_KIND_COUNT,
    PT_UNIT_FIRST_PUSHED = PT_UNIT_MODEL,
    PT_UNIT_LAST_PULLED = PT_UNIT_COMMITS,
} PtUnitKind;

/* The stamp of a unit that the mirror has changed and not yet sent. */
#define PT_STAMP_UNSENT G_MAXUINT64

typedef struct {
    PtUnitKind kind;
    char *keys[2];  /* "" where the kind has fewer */
    uint64_t stamp; /* in a pull, a hash of its rows, or 0 for none; in a push, the change's own random number */
} PtUnit;

PtUnit *pt_unit_new(PtUnitKind kind, const char *first, const char *second);
void pt_unit_free(PtUnit *unit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtUnit, pt_unit_free)

/* A set that owns its units, told apart and ordered by kind and keys. Each is both key and value. */
GTree *pt_units_new(void);
/* Takes `unit`, in place of an equal one. */
void pt_units_add(GTree *units, PtUnit *unit);
#define PT_EACH_UNIT(node, units)                                                                                      \
    for (GTreeNode * (node) = g_tree_node_first(units); (node); (node) = g_tree_node_next(node))

/* Units of one family hold the same rows, so an unsent one keeps the others from being pulled. */
const char *pt_unit_family(PtUnitKind kind);

bool pt_unit_find_stamp(PtStore *store, const char *project, const PtUnit *unit, uint64_t *stamp, GError **error);

/* The kind, keys and stamp. Reading gives NULL if they are damaged. */
void pt_unit_put_name(GByteArray *out, const PtUnit *unit);
PtUnit *pt_unit_get_name(PtReader *in);

/* The rows, as one block. An empty block stands for none. */
bool pt_unit_put_rows(GByteArray *out, PtStore *store, const char *project, const PtUnit *unit, GError **error);

/* Makes the unit's rows in the loader's `store` those of `block`. */
bool pt_unit_load_rows(PtRowLoader *loader, PtStore *store, const char *project, const PtUnit *unit, PtReader block,
                       GError **error);

/* The same from another store's rows. */
bool pt_unit_copy(PtStore *to, PtStore *from, const char *project, const PtUnit *unit, GError **error);
