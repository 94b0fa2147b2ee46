#include "learn/tabular/input.h"

#include "base/redact.h"
#include "base/text.h"

#include <string.h>
#include <xxhash.h>

#define SECONDS_PER_DAY 86400.0
#define LARGEST 1e30
#define LARGEST_SCALED 1e3

PtInput *pt_input_new(const char *name, PtColumnKind kind)
{
    PtInput *input = g_new(PtInput, 1);
    *input = (PtInput){.name = g_strdup(name),
                       .kind = kind,
                       .scale = 1,
                       .names = g_ptr_array_new_with_free_func(g_free),
                       .hashes = g_array_new(FALSE, FALSE, sizeof(uint64_t))};
    return input;
}

void pt_input_free(PtInput *input)
{
    if (!input)
        return;
    g_free(input->name);
    g_ptr_array_unref(input->names);
    g_array_unref(input->hashes);
    pt_vocabulary_free(input->vocabulary);
    g_free(input);
}

uint64_t pt_category_hash(const char *text)
{
    g_autofree char *key = pt_value_key(text);
    return XXH3_64bits(key, strlen(key));
}

uint32_t pt_input_count_features(const PtInput *input)
{
    if (input->vocabulary)
        return input->vocabulary->count;
    return (input->kind == PT_KIND_CATEGORY ? input->names->len : input->kind == PT_KIND_DATE ? 3 : 1) + input->marks;
}

static double *place_names(const PtInput *input, const PtColumn *column)
{
    double *by_code = g_new(double, column->value_count + 1);
    g_autoptr(GHashTable) places = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (unsigned i = 0; i < input->hashes->len; i++)
        g_hash_table_insert(places, &g_array_index(input->hashes, uint64_t, i), GUINT_TO_POINTER(i + 1));
    for (uint32_t code = 0; code < column->value_count; code++) {
        uint64_t hash = input->vocabulary ? 0 : pt_category_hash(column->values[code]);
        unsigned found = GPOINTER_TO_UINT(g_hash_table_lookup(places, &hash));
        by_code[code] = input->vocabulary ? (double)g_utf8_strlen(column->values[code], -1)
                        : found           ? found - 1
                                          : input->names->len;
    }
    return by_code;
}

bool pt_input_open(const PtInput *input, const PtTable *table, PtRowList rows, PtNumbers *numbers, GError **error)
{
    const PtColumn *column = pt_table_require(table, input->name, error);
    if (!column)
        return false;
    if (input->kind < PT_KIND_ORDINAL)
        return pt_numbers_open(numbers, table, column, input->kind == PT_KIND_DATE, rows.rows, rows.count, error);
    if (!column->codes)
        return pt_fail(error, PT_ERROR_INPUT, "%s: column \"%s\" was not read as text", table->name, column->name);
    *numbers = (PtNumbers){column, place_names(input, column), false};
    for (size_t i = 0; input->kind == PT_KIND_ORDINAL && i < rows.count; i++) {
        if (pt_numbers_get(numbers, rows.rows[i]) != input->names->len)
            continue;
        g_autofree char *text = pt_text_safe(pt_column_text(column, rows.rows[i]), -1, 60);
        return pt_fail(error, PT_ERROR_INPUT,
                       "%s:%" G_GINT64_FORMAT
                       ": \"%s\" in column \"%s\" is not in the order that --ordinal gave; mend it, or add it there",
                       table->name, pt_table_line(table, rows.rows[i]), text, column->name);
    }
    return true;
}

double pt_input_scaled(const PtInput *input, double value)
{
    if (input->kind == PT_KIND_DATE)
        value = (value - input->origin) / SECONDS_PER_DAY;
    if (input->logarithmic)
        value = copysign(log1p(fabs(value)), value);
    double limit = input->scale == 1 ? LARGEST : LARGEST_SCALED;
    return CLAMP((value - input->center) * input->scale, -limit, limit);
}

/* Beside a scaled date, the weekday and the hour run from 0 to about 3. */
static double part_scale(const PtInput *input, uint32_t part)
{
    return input->scale == 1 ? 1 : part == 1 ? 0.5 : 0.125;
}

uint32_t pt_input_write(const PtInput *input, double value, const char *text, uint32_t *columns, float *values)
{
    if (input->vocabulary)
        return text ? pt_vocabulary_encode(input->vocabulary, text, input->first, columns, values) : 0;
    bool missing = isnan(value);
    value = missing && input->fills ? input->typical : value;
    uint32_t count = 0;
    if (input->kind != PT_KIND_CATEGORY) {
        columns[count] = input->first;
        values[count++] = (float)pt_input_scaled(input, value);
    } else if (value < input->names->len) {
        columns[count] = input->first + (uint32_t)value;
        values[count++] = 1;
    }
    for (uint32_t part = 1; input->kind == PT_KIND_DATE && part <= 2; part++) {
        /* 1970 began on a Thursday, and Monday is 0. */
        double units = floor(part == 1 ? value / SECONDS_PER_DAY + 3 : value / 3600), cycle = part == 1 ? 7 : 24;
        columns[count] = input->first + part;
        values[count++] = (float)((units - cycle * floor(units / cycle)) * part_scale(input, part));
    }
    if (missing && input->marks) {
        columns[count] = input->first + input->count - 1;
        values[count++] = 1;
    }
    return count;
}

const char *pt_input_feature_name(const PtInput *input, uint32_t feature)
{
    uint32_t part = feature - input->first;
    if (input->vocabulary)
        return input->vocabulary->words->pdata[part];
    return input->kind == PT_KIND_CATEGORY && part < input->names->len ? input->names->pdata[part] : NULL;
}

static char *describe_limit(const PtInput *input, double value)
{
    char buffer[PT_DATE_SIZE];
    value = value / input->scale + input->center;
    value = input->logarithmic ? copysign(expm1(fabs(value)), value) : value;
    if (input->kind == PT_KIND_BOOLEAN)
        return g_strdup_printf("%s is no", input->name);
    if (input->kind == PT_KIND_ORDINAL)
        return g_strdup_printf("%s ≤ %s", input->name,
                               (char *)input->names->pdata[(unsigned)fmin(fmax(value, 0), input->names->len - 1)]);
    if (input->kind == PT_KIND_DATE)
        return g_strdup_printf("%s ≤ %.10s", input->name,
                               pt_date_format(input->origin + value * SECONDS_PER_DAY, buffer));
    return g_strdup_printf("%s ≤ %s", input->name,
                           g_ascii_formatd(buffer, sizeof buffer, fabs(value) < 1e4 ? "%.4g" : "%.10g",
                                           fabs(value) < 1e4 ? value : floor(value)));
}

char *pt_input_describe_test(const PtInput *input, uint32_t feature, float threshold)
{
    static const char *const days[] = {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};
    uint32_t part = feature - input->first;
    const char *name = pt_input_feature_name(input, feature);
    if (input->vocabulary)
        return name ? g_strdup_printf("%s has little or no \"%s\"", input->name, name)
                    : g_strdup_printf("%s has little or no n-gram %u", input->name, part);
    if (name)
        return g_strdup_printf("%s is not %s", input->name, name);
    if ((input->marks && part == input->count - 1) || isinf(threshold))
        return g_strdup_printf("%s is present", input->name);
    if (part == 0)
        return describe_limit(input, threshold);
    int last = (int)fmin(fmax(threshold / part_scale(input, part), 0), part == 1 ? 6 : 23);
    return part == 1 ? g_strdup_printf("%s is Monday to %s", input->name, days[last])
                     : g_strdup_printf("%s is before %02d:00 UTC", input->name, last + 1);
}

void pt_input_save(const PtInput *input, GByteArray *out)
{
    pt_put_string(out, input->name);
    pt_put_varint(out, input->kind);
    pt_put_varint(out, (unsigned)input->fills | (unsigned)input->marks << 1 | (unsigned)input->logarithmic << 2);
    pt_put_f64(out, input->typical);
    pt_put_f64(out, input->origin);
    pt_put_f64(out, input->center);
    pt_put_f64(out, input->scale);
    pt_put_varint(out, input->names->len);
    g_autoptr(PtRedactor) redactor = input->names->len ? pt_redactor_new_from_environment() : NULL;
    for (unsigned i = 0; i < input->names->len; i++) {
        g_autofree char *name = pt_redact(redactor, input->names->pdata[i], -1);
        pt_put_string(out, name);
        pt_put_u64(out, g_array_index(input->hashes, uint64_t, i));
    }
    if (input->vocabulary)
        pt_vocabulary_save(input->vocabulary, out);
}

PtInput *pt_input_load(PtReader *in)
{
    g_autofree char *name = pt_get_string(in);
    PtInput *input = pt_input_new(name, (PtColumnKind)pt_get_index(in, PT_KINDS));
    uint64_t flags = pt_get_index(in, 8);
    input->fills = flags & 1;
    input->marks = flags & 2;
    input->logarithmic = flags & 4;
    input->typical = pt_get_f64(in);
    input->origin = pt_get_f64(in);
    input->center = pt_get_f64(in);
    input->scale = pt_get_f64(in);
    for (size_t left = pt_get_index(in, PT_MAX_CATEGORIES + 1); left > 0; left--) {
        g_ptr_array_add(input->names, pt_get_string(in));
        uint64_t hash = pt_get_u64(in);
        g_array_append_val(input->hashes, hash);
    }
    if (input->kind == PT_KIND_TEXT)
        input->vocabulary = pt_vocabulary_load(in);
    if (!isfinite(input->typical + input->origin + input->center + input->scale) || !(input->scale > 0) ||
        (input->kind >= PT_KIND_ORDINAL && input->typical < 0) ||
        (input->kind == PT_KIND_ORDINAL && !input->names->len))
        pt_reader_fail(in);
    input->count = pt_input_count_features(input);
    return input;
}
