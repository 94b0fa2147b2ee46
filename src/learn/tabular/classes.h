/* The classes of a label column, however people spell them: 1/0, True/False, yes/no, or names in any letter case. */
#pragma once

#include "base/bytes.h"
#include "base/table/table.h"
#include "learn/tabular/plain.h"

#define PT_NO_LABEL UINT32_MAX

/* Of two classes, class 1 is the positive one. */
typedef struct {
    GPtrArray *names;     /* per class, as the table spells it, but redacted */
    GHashTable *by_key;   /* the digest of a spelling's plain form to its class */
    bool boolean;         /* every spelling of true is one class, and so is every spelling of false */
    bool rest_is_class_0; /* several classes were joined against the positive ones */
} PtClasses;

/* Finds the classes among `rows` of a text column. `positives` may be NULL or empty; otherwise those values are
 * class 1 and all others class 0. */
PtClasses *pt_classes_find(const PtColumn *column, const uint32_t *rows, size_t n_rows, const char *const *positives,
                           GError **error);
PtClasses *pt_classes_ref(PtClasses *classes);
void pt_classes_unref(PtClasses *classes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtClasses, pt_classes_unref)

static inline const char *pt_class_name(const PtClasses *classes, uint32_t label)
{
    return classes->names->pdata[label];
}

/* Finds the class that `text` spells. */
bool pt_classes_lookup(const PtClasses *classes, const char *text, uint32_t *label);

/* Returns a class per row of the table, owned by the caller: PT_NO_LABEL where it is missing, and outside `rows`.
 * A value that is no class is an error. */
uint32_t *pt_classes_read(const PtClasses *classes, const PtTable *table, const PtColumn *column, const uint32_t *rows,
                          size_t n_rows, GError **error);

void pt_classes_save(const PtClasses *classes, GByteArray *out);
/* Fails the reader for bad input. Release the result either way. */
PtClasses *pt_classes_load(PtReader *in);
