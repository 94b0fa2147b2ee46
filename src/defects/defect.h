/* One defect report. Times are seconds since 1970, and NAN where they are not known. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Stored as these numbers. */
typedef enum {
    PT_DEFECT_OPEN,
    PT_DEFECT_FIXED,
    PT_DEFECT_DUPLICATE,
    PT_DEFECT_INVALID,
    PT_DEFECT_CLOSED, /* for any other reason */
} PtResolution;

enum {
    PT_DEFECT_FIELDS = 5
};

/* Strings are owned, redacted and never NULL. */
typedef struct {
    char *id, *title, *description, *duplicate_of, *url;
    char *fields[PT_DEFECT_FIELDS]; /* as pt_defect_field_name names them */
    PtResolution resolution;
    bool state_unknown, filing_unknown; /* its export has no column for these; not stored */
    double created, resolved, first_fixed;
    double went_bad; /* when its fix was reopened, labelled or blamed; NAN if it was not */
    double comments_before_fix, changes_before_fix;
} PtDefect;

PtDefect *pt_defect_new(const char *id, const char *title, const char *description);
void pt_defect_free(PtDefect *defect);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtDefect, pt_defect_free)

/* "product", "component", "version", "severity" and "os". */
const char *pt_defect_field_name(int field);
const char *pt_resolution_name(PtResolution resolution);

/* Reads the trackers' words in any letter case. An unknown word is PT_DEFECT_CLOSED. */
PtResolution pt_resolution_parse(const char *text);

/* When its resolution became known. Where the tracker does not say, a week after it was filed. */
double pt_defect_known_at(const PtDefect *defect);

/* When it was first fixed, or NAN if it never was. */
double pt_defect_fixed_at(const PtDefect *defect);

/* In any case of letters. Training asks this a thousand times a report, so the quick tests come first. */
static inline bool pt_defects_share_field(const PtDefect *one, const PtDefect *other, int field)
{
    const char *ours = one->fields[field], *theirs = other->fields[field];
    return (*ours | 0x20) == (*theirs | 0x20) && (!strcmp(ours, theirs) || !g_ascii_strcasecmp(ours, theirs));
}
