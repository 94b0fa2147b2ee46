/* CSV as in RFC 4180, with LF line ends. */
#include "base/output/backend.h"

#include "base/output/formula.h"
#include "base/text.h"

typedef struct {
    size_t tables;
    GString *names, *values; /* the fields, kept in case no table comes */
} Csv;

static bool needs_quotes(const char *text, size_t length)
{
    bool found = false;
    for (size_t i = 0; i < length; i++)
        found |= (text[i] == ',') | (text[i] == '"') | (text[i] == ';') | ((unsigned char)text[i] < ' ');
    return found;
}

static void append_doubling_quotes(GString *out, const char *text, size_t length)
{
    const char *end = text + length;
    for (const char *quote; (quote = memchr(text, '"', (size_t)(end - text))); text = quote + 1) {
        pt_output_append(out, text, (size_t)(quote + 1 - text));
        g_string_append_c(out, '"');
    }
    pt_output_append(out, text, (size_t)(end - text));
}

static void append_text(const PtOutput *output, GString *out, const char *text, size_t length)
{
    g_autofree char *safe = output->on_terminal ? pt_text_safe(text, (gssize)length, 0) : NULL;
    if (safe) {
        text = safe;
        length = strlen(safe);
    }
    bool quoted = needs_quotes(text, length);
    if (quoted)
        g_string_append_c(out, '"');
    if (pt_formula_needs_guard(text, length))
        g_string_append_c(out, '\'');
    if (!quoted) {
        pt_output_append(out, text, length);
        return;
    }
    for (size_t at = 0, part; at < length; at += part) {
        part = pt_formula_part_length(text + at, length - at);
        if (at && pt_formula_part_needs_guard(text + at, part))
            g_string_append_c(out, '\'');
        append_doubling_quotes(out, text + at, part);
    }
    g_string_append_c(out, '"');
}

static void append_value(const PtOutput *output, GString *out, const PtValue *value)
{
    if (value->kind == PT_VALUE_TEXT) {
        append_text(output, out, value->text, value->length);
    } else if (value->kind == PT_VALUE_JSON) {
        g_autoptr(GString) joined = g_string_new(NULL);
        pt_value_append_plain(joined, value);
        append_text(output, out, joined->str, joined->len);
    } else {
        pt_value_append_plain(out, value);
    }
}

static void csv_field(PtOutput *output, const char *name, const PtValue *value)
{
    Csv *csv = output->state;
    if (csv->names) {
        g_string_append_c(csv->names, ',');
        g_string_append_c(csv->values, ',');
    } else {
        csv->names = g_string_new(NULL);
        csv->values = g_string_new(NULL);
    }
    append_text(output, csv->names, name, strlen(name));
    append_value(output, csv->values, value);
}

static void csv_table(PtOutput *output)
{
    Csv *csv = output->state;
    if (csv->tables++)
        return;
    for (char **name = output->columns; *name; name++) {
        append_text(output, output->out, *name, strlen(*name));
        g_string_append_c(output->out, name[1] ? ',' : '\n');
    }
}

static void csv_cell(PtOutput *output, const PtValue *value)
{
    const Csv *csv = output->state;
    if (csv->tables > 1)
        return;
    size_t before = output->out->len;
    append_value(output, output->out, value);
    /* An empty line would be no row. */
    if (output->column_count == 1 && output->out->len == before)
        g_string_append(output->out, "\"\"");
    g_string_append_c(output->out, output->column + 1 < output->column_count ? ',' : '\n');
}

static void csv_finish(PtOutput *output)
{
    const Csv *csv = output->state;
    if (!csv->tables && csv->names)
        g_string_append_printf(output->out, "%s\n%s\n", csv->names->str, csv->values->str);
}

static void csv_clear(PtOutput *output)
{
    Csv *csv = output->state;
    if (!csv->names)
        return;
    g_string_free(csv->names, TRUE);
    g_string_free(csv->values, TRUE);
}

const PtOutputBackend pt_output_csv_backend = {
    .state_size = sizeof(Csv),
    .field = csv_field,
    .table = csv_table,
    .cell = csv_cell,
    .finish = csv_finish,
    .clear = csv_clear,
};
