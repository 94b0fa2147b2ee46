#include "defects/defect.h"

#include "base/unicode.h"

#include <math.h>
#include <string.h>

#define USUAL_WAIT_SECONDS (7 * 86400.0)

PtDefect *pt_defect_new(const char *id, const char *title, const char *description)
{
    PtDefect *defect = g_new(PtDefect, 1);
    *defect = (PtDefect){g_strdup(id),
                         g_strdup(title),
                         g_strdup(description),
                         g_strdup(""),
                         g_strdup(""),
                         .created = NAN,
                         .resolved = NAN,
                         .first_fixed = NAN,
                         .went_bad = NAN,
                         .comments_before_fix = NAN,
                         .changes_before_fix = NAN};
    for (int field = 0; field < PT_DEFECT_FIELDS; field++)
        defect->fields[field] = g_strdup("");
    pt_unicode_compose(&defect->title);
    pt_unicode_compose(&defect->description);
    return defect;
}

void pt_defect_free(PtDefect *defect)
{
    if (!defect)
        return;
    g_free(defect->id);
    g_free(defect->title);
    g_free(defect->description);
    g_free(defect->duplicate_of);
    g_free(defect->url);
    for (int field = 0; field < PT_DEFECT_FIELDS; field++)
        g_free(defect->fields[field]);
    g_free(defect);
}

const char *pt_defect_field_name(int field)
{
    static const char *const names[PT_DEFECT_FIELDS] = {"product", "component", "version", "severity", "os"};
    return names[field];
}

const char *pt_resolution_name(PtResolution resolution)
{
    static const char *const names[] = {"open", "fixed", "duplicate", "invalid", "closed"};
    return names[resolution];
}

PtResolution pt_resolution_parse(const char *text)
{
    static const char *const spellings[] = {
        [PT_DEFECT_OPEN] = "  unresolved none null na open opened reopened new ",
        [PT_DEFECT_FIXED] = " fixed done completed implemented resolved delivered ",
        [PT_DEFECT_DUPLICATE] = " duplicate duplicated dup dupe ",
        [PT_DEFECT_INVALID] = (" invalid notabug notaproblem notanissue notadefect worksasdesigned worksasintended "
                               "asdesigned bydesign rejected "),
    };
    g_autoptr(GString) word = g_string_new(" ");
    for (; *text; text++)
        if (g_ascii_isalnum(*text) || *text & 0x80)
            g_string_append_c(word, g_ascii_tolower(*text));
    g_string_append_c(word, ' ');
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (strstr(spellings[i], word->str))
            return (PtResolution)i;
    return PT_DEFECT_CLOSED;
}

double pt_defect_known_at(const PtDefect *defect)
{
    return isnan(defect->resolved) ? defect->created + USUAL_WAIT_SECONDS : fmax(defect->resolved, defect->created);
}

double pt_defect_fixed_at(const PtDefect *defect)
{
    if (!isnan(defect->first_fixed))
        return defect->first_fixed;
    if (defect->resolution != PT_DEFECT_FIXED && isnan(defect->went_bad))
        return NAN;
    return fmin(pt_defect_known_at(defect), defect->went_bad);
}
