#include "learn/tabular/classes.h"

#include "base/compare.h"
#include "base/numbers.h"
#include "base/redact.h"
#include "base/text.h"
#include "learn/learner.h"

#include <string.h>

enum {
    CLASSES_LISTED = 12,
    CLASSES_NEVER_DOUBTED = 20
};

static bool read_truth(const char *text, bool *truth)
{
    g_autofree char *key = pt_value_key(text);
    return pt_boolean_parse(key, strlen(key), truth);
}

/* Among names, "None" and "-" may well be classes; the spellings that only ever mean "unknown" are not. */
static bool is_missing(const PtClasses *classes, const char *text)
{
    bool could_be_name = g_ascii_strcasecmp(text, "none") == 0 || g_str_equal(text, "-");
    return pt_value_is_missing(text, strlen(text)) && (classes->boolean || !could_be_name);
}

static char *class_key(const PtClasses *classes, const char *text)
{
    bool truth;
    return classes->boolean && read_truth(text, &truth) ? g_strdup(truth ? "1" : "0") : pt_value_key(text);
}

/* Keys and names are stored with the model, and a label may hold a secret. */
static char *digest_of(const char *key)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
}

static PtClasses *redact_names(PtClasses *classes)
{
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    for (unsigned i = 0; i < classes->names->len; i++) {
        g_autofree char *name = classes->names->pdata[i];
        classes->names->pdata[i] = pt_redact(redactor, name, -1);
    }
    return classes;
}

static PtClasses *classes_new(void)
{
    PtClasses *classes = g_atomic_rc_box_new0(PtClasses);
    classes->names = g_ptr_array_new_with_free_func(g_free);
    classes->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return classes;
}

static void clear_classes(void *box)
{
    PtClasses *classes = box;
    g_ptr_array_unref(classes->names);
    g_hash_table_unref(classes->by_key);
}

PtClasses *pt_classes_ref(PtClasses *classes)
{
    return g_atomic_rc_box_acquire(classes);
}

void pt_classes_unref(PtClasses *classes)
{
    if (classes)
        g_atomic_rc_box_release_full(classes, clear_classes);
}

typedef struct {
    char *key;
    const char *name;
    size_t count;
    bool positive;
} Value;

static void free_value(void *data)
{
    g_free(((Value *)data)->key);
    g_free(data);
}

static int compare_values(gconstpointer a, gconstpointer b)
{
    const Value *first = *(Value *const *)a, *second = *(Value *const *)b;
    double x, y;
    bool first_is_number = pt_value_number(first->key, &x), second_is_number = pt_value_number(second->key, &y);
    if (first_is_number && second_is_number && x != y)
        return x < y ? -1 : 1;
    return first_is_number != second_is_number ? second_is_number - first_is_number : strcmp(first->key, second->key);
}

/* Returns the distinct values in order. It stops early past the limit of classes, unless they will be joined. */
static GPtrArray *gather_values(PtClasses *classes, const PtColumn *column, const uint32_t *rows, size_t n_rows,
                                bool joined)
{
    g_autofree size_t *counts = g_new0(size_t, column->value_count + 1);
    for (size_t i = 0; i < n_rows; i++)
        counts[MIN(column->codes[rows[i]], column->value_count)]++;
    bool truth;
    classes->boolean = true;
    for (uint32_t code = 0; code < column->value_count && classes->boolean; code++)
        classes->boolean =
            !counts[code] || is_missing(classes, column->values[code]) || read_truth(column->values[code], &truth);

    GPtrArray *values = g_ptr_array_new_with_free_func(free_value);
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t code = 0; code < column->value_count && (joined || values->len <= PT_MAX_CLASSES); code++) {
        if (!counts[code] || is_missing(classes, column->values[code]))
            continue;
        g_autofree char *key = class_key(classes, column->values[code]);
        Value *value = g_hash_table_lookup(by_key, key);
        if (!value) {
            value = g_memdup2(&(Value){.key = g_steal_pointer(&key), .name = column->values[code]}, sizeof *value);
            g_hash_table_insert(by_key, value->key, value);
            g_ptr_array_add(values, value);
        }
        value->count += counts[code];
    }
    g_ptr_array_sort(values, compare_values);
    return values;
}

static char *list_values(const GPtrArray *values)
{
    GString *list = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(values->len, CLASSES_LISTED); i++) {
        g_string_append(list, i ? ", " : "");
        pt_text_append_safe(list, ((Value *)values->pdata[i])->name, -1, 40);
    }
    return g_string_free(g_string_append(list, values->len > CLASSES_LISTED ? ", …" : ""), FALSE);
}

static bool mark_positive(const PtClasses *classes, GPtrArray *values, const char *positive, const PtColumn *column,
                          GError **error)
{
    g_autofree char *key = class_key(classes, positive);
    for (unsigned i = 0; i < values->len; i++) {
        Value *value = values->pdata[i];
        if (g_str_equal(value->key, key))
            return value->positive = true;
    }
    g_autofree char *list = list_values(values);
    return pt_fail(error, PT_ERROR_USAGE, "--positive: column \"%s\" has no value \"%s\"; it has %s", column->name,
                   positive, list);
}

static bool names_trouble(const char *key)
{
    static const char *const stems[] = {"fail", "bug", "defect", "error", "bad", "broken", "flaky", "positive"};
    for (size_t i = 0; i < G_N_ELEMENTS(stems); i++)
        if (g_str_has_prefix(key, stems[i]))
            return true;
    return false;
}

/* Of two values in order: the higher number, else the one that names trouble, else the rarer. */
static Value *likely_positive(Value *first, Value *second)
{
    double number;
    if (pt_value_number(second->key, &number))
        return second;
    if (names_trouble(first->key) != names_trouble(second->key))
        return names_trouble(first->key) ? first : second;
    return first->count < second->count ? first : second;
}

static bool make_two_classes(PtClasses *classes, const GPtrArray *values, GError **error)
{
    GString *positive = g_string_new(NULL);
    const char *negative = NULL;
    unsigned n_negative = 0;
    for (unsigned i = 0; i < values->len; i++)
        n_negative += !((Value *)values->pdata[i])->positive;
    classes->rest_is_class_0 = n_negative > 1;
    for (unsigned i = 0; i < values->len; i++) {
        const Value *value = values->pdata[i];
        if (value->positive)
            g_string_append_printf(positive, "%s%s", positive->len ? " or " : "", value->name);
        else
            negative = value->name;
        if (value->positive || !classes->rest_is_class_0)
            g_hash_table_insert(classes->by_key, digest_of(value->key), GUINT_TO_POINTER(value->positive));
    }
    g_ptr_array_add(classes->names, n_negative == 1 ? g_strdup(negative) : g_strconcat("not ", positive->str, NULL));
    g_ptr_array_add(classes->names, g_string_free(positive, FALSE));
    return n_negative > 0 || pt_fail(error, PT_ERROR_USAGE, "--positive names every value; leave one out");
}

static bool check_count(const GPtrArray *values, const PtColumn *column, size_t n_rows, bool joined, GError **error)
{
    g_autofree char *list = list_values(values);
    if (values->len < 2)
        return pt_fail(error, PT_ERROR_INPUT, "the label \"%s\" %s%s; a model needs rows of two classes or more",
                       column->name, values->len ? "is always " : "is missing in every row", list);
    if (!joined && (values->len > PT_MAX_CLASSES || (values->len > CLASSES_NEVER_DOUBTED && values->len > n_rows / 3)))
        return pt_fail(error, PT_ERROR_LIMIT,
                       "the label \"%s\" has too many values to be classes (%s); the limit is %u, or one for every "
                       "three rows. Group them with --derive or --positive",
                       column->name, list, PT_MAX_CLASSES);
    return true;
}

PtClasses *pt_classes_find(const PtColumn *column, const uint32_t *rows, size_t n_rows, const char *const *positives,
                           GError **error)
{
    g_autoptr(PtClasses) classes = classes_new();
    bool joined = positives && *positives;
    g_autoptr(GPtrArray) values = gather_values(classes, column, rows, n_rows, joined);
    if (!check_count(values, column, n_rows, joined, error))
        return NULL;
    for (; joined && *positives; positives++)
        if (!mark_positive(classes, values, *positives, column, error))
            return NULL;
    if (!joined && values->len == 2)
        likely_positive(values->pdata[0], values->pdata[1])->positive = true;
    if (joined || values->len == 2)
        return make_two_classes(classes, values, error) ? redact_names(g_steal_pointer(&classes)) : NULL;

    for (unsigned i = 0; i < values->len; i++) {
        const Value *value = values->pdata[i];
        g_ptr_array_add(classes->names, g_strdup(value->name));
        g_hash_table_insert(classes->by_key, digest_of(value->key), GUINT_TO_POINTER(i));
    }
    return redact_names(g_steal_pointer(&classes));
}

bool pt_classes_lookup(const PtClasses *classes, const char *text, uint32_t *label)
{
    g_autofree char *key = class_key(classes, text);
    g_autofree char *digest = digest_of(key);
    gpointer found = NULL;
    bool known = g_hash_table_lookup_extended(classes->by_key, digest, NULL, &found);
    *label = GPOINTER_TO_UINT(found);
    return known;
}

static bool class_of(const PtClasses *classes, const char *text, uint32_t *label)
{
    bool known = pt_classes_lookup(classes, text, label);
    *label = is_missing(classes, text) ? PT_NO_LABEL : *label;
    return known || classes->rest_is_class_0 || *label == PT_NO_LABEL;
}

uint32_t *pt_classes_read(const PtClasses *classes, const PtTable *table, const PtColumn *column, const uint32_t *rows,
                          size_t n_rows, GError **error)
{
    g_autofree uint32_t *by_code = g_new(uint32_t, column->value_count + 1);
    g_autofree bool *read = g_new0(bool, column->value_count + 1);
    g_autofree uint32_t *labels = g_new(uint32_t, table->row_count + 1);
    memset(labels, 0xff, table->row_count * sizeof *labels);
    for (size_t i = 0; i < n_rows; i++) {
        uint32_t code = column->codes[rows[i]];
        if (code == PT_CODE_MISSING)
            continue;
        if (!read[code] && !class_of(classes, column->values[code], &by_code[code])) {
            g_autofree char *value = pt_text_safe(column->values[code], -1, 60);
            pt_error_set(error, PT_ERROR_INPUT,
                         "%s:%" G_GINT64_FORMAT ": \"%s\" in column \"%s\" is not one of the model's classes; mend it, "
                         "or leave such rows out with --where",
                         table->name, pt_table_line(table, rows[i]), value, column->name);
            return NULL;
        }
        read[code] = true;
        labels[rows[i]] = by_code[code];
    }
    return g_steal_pointer(&labels);
}

void pt_classes_save(const PtClasses *classes, GByteArray *out)
{
    pt_put_varint(out, classes->boolean);
    pt_put_varint(out, classes->rest_is_class_0);
    pt_put_varint(out, classes->names->len);
    for (unsigned i = 0; i < classes->names->len; i++)
        pt_put_string(out, classes->names->pdata[i]);
    unsigned count;
    g_autofree gpointer *keys = g_hash_table_get_keys_as_array(classes->by_key, &count);
    qsort(keys, count, sizeof *keys, pt_compare_texts);
    pt_put_varint(out, count);
    for (unsigned i = 0; i < count; i++) {
        pt_put_string(out, keys[i]);
        pt_put_varint(out, GPOINTER_TO_UINT(g_hash_table_lookup(classes->by_key, keys[i])));
    }
}

PtClasses *pt_classes_load(PtReader *in)
{
    PtClasses *classes = classes_new();
    classes->boolean = pt_get_index(in, 2);
    classes->rest_is_class_0 = pt_get_index(in, 2);
    for (size_t left = pt_get_index(in, PT_MAX_CLASSES + 1); left > 0; left--)
        g_ptr_array_add(classes->names, pt_get_string(in));
    for (size_t left = pt_get_count(in, 2); left > 0; left--) {
        char *key = pt_get_string(in);
        g_hash_table_insert(classes->by_key, key, GUINT_TO_POINTER(pt_get_index(in, classes->names->len)));
    }
    if (classes->names->len < 2)
        pt_reader_fail(in);
    return classes;
}
