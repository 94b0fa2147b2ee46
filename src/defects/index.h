/* The inverted index of a project's reports, which are numbered from 0 in the order in which they were added.
 * It only ever appends, and a search of a stored one reads only the rows of its own terms. */
#pragma once

#include "defects/terms.h"
#include "store/store.h"

typedef struct PtDefectIndex PtDefectIndex;

/* An empty one in memory. */
PtDefectIndex *pt_defect_index_new(void);

/* The project's, which is empty if the store has none that this program can read. `store` must outlive it. */
PtDefectIndex *pt_defect_index_open(PtStore *store, const char *project, GError **error);
void pt_defect_index_free(PtDefectIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtDefectIndex, pt_defect_index_free)

uint32_t pt_defect_index_count(const PtDefectIndex *index);

/* `number` is the count for a new report, or that of one whose text has changed. */
void pt_defect_index_add(PtDefectIndex *index, uint32_t number, const PtTerms *terms, double created);

/* Writes what was added. Call it in the transaction that opened the index. */
bool pt_defect_index_save(PtDefectIndex *index, GError **error);

/* The inverse document frequency, from 0 for a term in every report to 1. Template text ends near 0. */
float pt_defect_index_rarity(const PtDefectIndex *index, uint32_t hash);

/* That of each of the terms. Free it with g_free. */
float *pt_defect_index_rarities(const PtDefectIndex *index, const PtTerms *terms);

/* Notes in each term how rare it is now, which later reports then cannot change. */
void pt_defect_index_note_rarities(const PtDefectIndex *index, PtTerms *terms);

/* Appends the numbers, as uint32_t and best first, of at most `wanted` reports that share rare terms with these and
 * were filed near `when`; with `only_earlier`, none after it. */
bool pt_defect_index_search(PtDefectIndex *index, const PtTerms *terms, double when, bool only_earlier, uint32_t wanted,
                            GArray *numbers, GError **error);

/* Appends, as uint32_t, the places of the stored postings that a search for these terms reads. */
void pt_defect_index_list_places(const PtDefectIndex *index, const PtTerms *terms, GArray *places);
