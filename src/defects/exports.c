#include "defects/exports.h"

#include "base/compare.h"
#include "base/output.h"
#include "base/redact.h"
#include "base/unicode.h"

#include <math.h>
#include <string.h>

typedef enum {
    ID,
    TITLE,
    DESCRIPTION,
    CREATED,
    RESOLUTION,
    STATUS,
    DUPLICATE_OF,
    RESOLVED,
    FIRST_FIXED,
    REOPENED,
    BAD_FIX,
    COMMENTS_BEFORE_FIX,
    CHANGES_BEFORE_FIX,
    LABELS,
    LINKS,
    COMMENTS,
    URL,
    PULL_REQUEST,
    FIRST_FIELD,
    COLUMN_COUNT = FIRST_FIELD + PT_DEFECT_FIELDS
} Column;

#define LAST_CHANGE "changeddate|changed" /* stands in where there is no date of filing */

/* The name for --map, and the columns that may hold it, the best first. */
static const char *const COLUMNS[COLUMN_COUNT][2] = {
    {"id", "issue key|key|number|iid|bug id|issue id|id"},
    {"title", "title|fields.summary|summary|short_desc|subject"},
    {"description", "description|fields.description|body|fields.description.content|text"},
    {"created", "created|fields.created|created_at|created at "
                "(utc)|creation_time|opened|opendate|creation_ts|date|" LAST_CHANGE},
    {"resolution", "resolution|fields.resolution.name|state_reason"},
    {"status", "state|status|fields.status.name|bug_status"},
    {"duplicate_of", "duplicate_of|dupe_of|dup_id|outward issue link (duplicate)|_links.closed_as_duplicate_of"},
    {"resolved", "resolved|fields.resolutiondate|closed_at|closed at (utc)|cf_last_resolved|last resolved"},
    {"first_fixed", "first_fixed"},
    {"reopened", "reopened"},
    {"bad_fix", "bad_fix"},
    {"comments_before_fix", "comments_before_fix"},
    {"changes_before_fix", "changes_before_fix"},
    {"labels", "labels|fields.labels|keywords"},
    {"links", "fields.issuelinks"},
    {"comments", "comments"},
    {"url", "html_url|web_url|url|link"},
    {"pull_request", "pull_request.url"},
    {"product", "product|fields.project.key|project key"},
    {"component", "component|component/s|components|fields.components"},
    {"version", "version|affects version/s|affects versions|fields.versions"},
    {"severity", "severity|bug_severity|issue type|fields.issuetype.name"},
    {"os", "os|op_sys"},
};

typedef struct {
    PtTableReader *reader;
    PtRedactor *redactor;
    int columns[COLUMN_COUNT];
    int last_change_column;
} Export;

static bool apply_mapping(Export *export, const char *mapping, GError **error)
{
    size_t length = strcspn(mapping, "=");
    for (Column column = 0; column < COLUMN_COUNT && mapping[length]; column++)
        if (strlen(COLUMNS[column][0]) == length && g_ascii_strncasecmp(COLUMNS[column][0], mapping, length) == 0)
            return (export->columns[column] = pt_table_reader_require(export->reader, mapping + length + 1, error)) >=
                   0;
    return pt_fail(error, PT_ERROR_USAGE, "--map takes FIELD=COLUMN, such as title=Headline, not \"%s\"", mapping);
}

static bool find_columns(Export *export, const char *path, const char *const *map, GError **error)
{
    for (Column column = 0; column < COLUMN_COUNT; column++)
        export->columns[column] = pt_table_reader_find(export->reader, COLUMNS[column][1]);
    export->last_change_column = pt_table_reader_find(export->reader, LAST_CHANGE);
    for (; *map; map++)
        if (!apply_mapping(export, *map, error))
            return false;
    static const Column needed[] = {ID, TITLE, CREATED};
    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
        if (export->columns[needed[i]] < 0)
            return pt_fail(error, PT_ERROR_INPUT, "%s: no column holds the field \"%s\"; name one with --map %s=COLUMN",
                           path, COLUMNS[needed[i]][0], COLUMNS[needed[i]][0]);
    return true;
}

static const char *cell(const Export *export, Column column)
{
    int at = export->columns[column];
    bool is_text = column == TITLE || column == DESCRIPTION || column >= FIRST_FIELD; /* which may well read "None" */
    return is_text ? pt_table_reader_text(export->reader, at) : pt_table_reader_optional(export->reader, at);
}

/* The reader keeps a JSON array as text. */
static json_t *array_in(const Export *export, Column column)
{
    return *cell(export, column) == '[' ? json_loads(cell(export, column), 0, NULL) : NULL;
}

static const char *name_of(const json_t *value)
{
    const char *name = json_string_value(json_is_object(value) ? json_object_get(value, "name") : value);
    return name ? name : "";
}

static void set_text(const Export *export, char **field, const char *text)
{
    g_free(*field);
    *field = pt_redact(export->redactor, text, -1);
    pt_unicode_compose(field);
}

/* Jira Cloud gives a description as a tree of nodes. */
static void append_document(const json_t *nodes, GString *out)
{
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *node = json_array_get(nodes, i);
        const char *text = json_string_value(json_object_get(node, "text"));
        append_document(json_object_get(node, "content"), out);
        g_string_append(out, text ? text : "\n");
    }
}

static void read_description(const Export *export, PtDefect *defect)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_t) nodes = array_in(export, DESCRIPTION);
    append_document(json_object_get(json_array_get(nodes, 0), "type") ? nodes : NULL, text);
    if (!text->len)
        g_string_append(text, cell(export, DESCRIPTION));
    /* In Bugzilla it is the first comment. */
    g_autoptr(json_t) comments = export->columns[DESCRIPTION] < 0 ? array_in(export, COMMENTS) : NULL;
    g_string_append(text, name_of(json_object_get(json_array_get(comments, 0), "text")));
    g_string_replace(text, "\r\n", "\n", 0);
    set_text(export, &defect->description, text->str);
}

/* "#12" and a GitLab address that ends in /12 name one report. */
static void set_id(const Export *export, char **id, const char *text)
{
    const char *slash = strstr(text, "://") ? strrchr(text, '/') : NULL;
    set_text(export, id, slash ? slash + 1 : text + (*text == '#'));
}

static bool read_id(const Export *export, Column column, char **id, GError **error)
{
    PtCell name;
    if (!pt_table_reader_identifier(export->reader, export->columns[column], &name, error))
        return false;
    set_id(export, id, name.text);
    return true;
}

static void read_linked_original(const Export *export, PtDefect *defect)
{
    g_autoptr(json_t) links = array_in(export, LINKS);
    for (size_t i = 0; i < json_array_size(links) && !*defect->duplicate_of; i++) {
        const json_t *link = json_array_get(links, i);
        if (g_ascii_strncasecmp(name_of(json_object_get(link, "type")), "duplicate", strlen("duplicate")) == 0)
            set_id(export, &defect->duplicate_of,
                   name_of(json_object_get(json_object_get(link, "outwardIssue"), "key")));
    }
}

static bool has_label(const Export *export, const char *wanted)
{
    g_autoptr(json_t) labels = array_in(export, LABELS);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(labels); i++)
        g_string_append_printf(names, "%s,", name_of(json_array_get(labels, i)));
    for (int column = export->columns[LABELS]; !labels && column >= 0;
         column = pt_table_reader_find_repeat(export->reader, column))
        g_string_append_printf(names, "%s,", pt_table_reader_text(export->reader, column));
    g_auto(GStrv) each = g_strsplit_set(names->str, ",:/", -1);
    for (char **name = each; *name; name++)
        if (g_ascii_strcasecmp(g_strstrip(g_strdelimit(*name, "-_", ' ')), wanted) == 0)
            return true;
    return false;
}

/* GitHub and GitLab have no resolution field: labels say what the state does not. */
static PtResolution read_resolution(const Export *export, const PtDefect *defect)
{
    PtResolution resolution = pt_resolution_parse(cell(export, RESOLUTION));
    if (resolution == PT_DEFECT_OPEN && (g_ascii_strcasecmp(cell(export, STATUS), "closed") == 0 ||
                                         pt_resolution_parse(cell(export, STATUS)) == PT_DEFECT_FIXED))
        resolution = has_label(export, "wontfix") ? PT_DEFECT_CLOSED : PT_DEFECT_FIXED;
    if (*defect->duplicate_of || (resolution != PT_DEFECT_OPEN && has_label(export, "duplicate")))
        return PT_DEFECT_DUPLICATE;
    return resolution != PT_DEFECT_OPEN && has_label(export, "invalid") ? PT_DEFECT_INVALID : resolution;
}

static bool read_numbers(const Export *export, PtDefect *defect, GError **error)
{
    PtTableReader *reader = export->reader;
    const int *at = export->columns;
    double bad_fix = NAN;
    if (!pt_table_reader_date(reader, at[CREATED], &defect->created, error) ||
        !pt_table_reader_date(reader, at[RESOLVED], &defect->resolved, error) ||
        !pt_table_reader_date(reader, at[FIRST_FIXED], &defect->first_fixed, error) ||
        !pt_table_reader_date(reader, at[REOPENED], &defect->went_bad, error) ||
        !pt_table_reader_boolean(reader, at[BAD_FIX], &bad_fix, error) ||
        !pt_table_reader_number(reader, at[COMMENTS_BEFORE_FIX], &defect->comments_before_fix, error) ||
        !pt_table_reader_number(reader, at[CHANGES_BEFORE_FIX], &defect->changes_before_fix, error))
        return false;
    if (bad_fix == 0)
        defect->went_bad = NAN;
    else if (isnan(defect->went_bad) && (bad_fix > 0 || has_label(export, "bad fix")))
        defect->went_bad = fmax(pt_defect_known_at(defect), defect->first_fixed);
    return (*defect->id && !isnan(defect->created)) ||
           pt_table_reader_fail(reader, error,
                                "a report needs an id and a date; fill them in, or name their columns with --map");
}

static PtDefect *read_defect(const Export *export, GError **error)
{
    g_autoptr(PtDefect) defect = pt_defect_new("", "", "");
    if (!read_id(export, ID, &defect->id, error) || !read_id(export, DUPLICATE_OF, &defect->duplicate_of, error))
        return NULL;
    set_text(export, &defect->title, cell(export, TITLE));
    set_text(export, &defect->url, cell(export, URL));
    read_description(export, defect);
    read_linked_original(export, defect);
    for (int field = 0; field < PT_DEFECT_FIELDS; field++) {
        g_autoptr(json_t) values = array_in(export, FIRST_FIELD + field);
        set_text(export, &defect->fields[field],
                 values ? name_of(json_array_get(values, 0)) : cell(export, FIRST_FIELD + field));
    }
    defect->resolution = read_resolution(export, defect);
    defect->state_unknown = export->columns[RESOLUTION] < 0 && export->columns[STATUS] < 0 && !*defect->duplicate_of;
    defect->filing_unknown = export->columns[CREATED] == export->last_change_column;
    return read_numbers(export, defect, error) ? g_steal_pointer(&defect) : NULL;
}

/* GitHub lists pull requests among its issues, and Jira signs its Excel export in a last row. */
static bool is_report(const Export *export)
{
    bool is_signature =
        !*cell(export, CREATED) && g_str_has_prefix(pt_table_reader_text(export->reader, 0), "Generated at ");
    return !is_signature && !*cell(export, PULL_REQUEST);
}

static int compare_ages(const void *a, const void *b)
{
    double first = (*(PtDefect *const *)a)->created, second = (*(PtDefect *const *)b)->created;
    return PT_COMPARE(first, second);
}

static void keep_last_of_each_id(GPtrArray *defects)
{
    g_autoptr(GHashTable) last = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < defects->len; i++)
        g_hash_table_replace(last, ((PtDefect *)defects->pdata[i])->id, defects->pdata[i]);
    guint kept = 0;
    for (guint i = 0; i < defects->len; i++) {
        PtDefect *defect = g_steal_pointer(&defects->pdata[i]);
        if (g_hash_table_lookup(last, defect->id) == defect)
            defects->pdata[kept++] = defect;
        else
            pt_defect_free(defect);
    }
    g_ptr_array_set_size(defects, (int)kept);
}

GPtrArray *pt_defects_read(const char *path, const char *const *map, const PtTableOptions *options, GError **error)
{
    g_autoptr(PtTableReader) reader = pt_table_reader_open(path, options, error);
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    Export export = {.reader = reader, .redactor = redactor};
    if (reader && !pt_table_reader_column_count(reader)) /* an empty JSON list */
        return g_ptr_array_new_with_free_func((GDestroyNotify)pt_defect_free);
    if (!reader || !find_columns(&export, path, map, error))
        return NULL;

    g_autoptr(GPtrArray) defects = g_ptr_array_new_with_free_func((GDestroyNotify)pt_defect_free);
    g_autoptr(GError) failure = NULL;
    while (!failure && pt_table_reader_next(reader, &failure)) {
        PtDefect *defect = is_report(&export) ? read_defect(&export, &failure) : NULL;
        if (defect)
            g_ptr_array_add(defects, defect);
    }
    if (failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    keep_last_of_each_id(defects);
    g_ptr_array_sort(defects, compare_ages);
    return g_steal_pointer(&defects);
}
