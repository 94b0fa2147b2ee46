/* JSON, a row to a line. Rows are written directly: a jansson tree would cost several allocations per cell. */
#include "base/output/backend.h"

typedef struct {
    size_t members;
    GString *keys;    /* what goes before each cell of the current table, end to end */
    size_t *key_ends; /* per column, after a leading 0 */
} Json;

static inline bool needs_escape(const unsigned char *at)
{
    /* DEL and the C1 controls are legal JSON, but act on a terminal. */
    return *at < ' ' || *at == '"' || *at == '\\' || *at == 0x7F || (*at == 0xC2 && at[1] < 0xA0);
}

static void append_string(GString *out, const char *text, size_t length)
{
    g_string_append_c(out, '"');
    size_t start = 0;
    for (size_t at = 0; at < length; at++) {
        /* CI runners obey `##[` and its kin anywhere in a line. */
        bool starts_command = text[at] == '#' && at > 0 && text[at - 1] == '#';
        if (!starts_command && !needs_escape((const unsigned char *)text + at))
            continue;
        pt_output_append(out, text + start, at - start);
        at += text[at] == '\xC2';
        if (text[at] == '"' || text[at] == '\\' || text[at] == '\n')
            pt_output_append(out, (char[]){'\\', text[at] == '\n' ? 'n' : text[at]}, 2);
        else
            g_string_append_printf(out, "\\u%04x", (unsigned char)text[at]);
        start = at + 1;
    }
    pt_output_append(out, text + start, length - start);
    g_string_append_c(out, '"');
}

static void append_key(GString *out, const char *before, const char *name)
{
    g_string_append(out, before);
    append_string(out, name, strlen(name));
    g_string_append(out, ": ");
}

static void append_value(GString *out, const PtValue *value);

static void append_tree(GString *out, const json_t *json)
{
    if (json_is_object(json)) {
        const char *key, *before = "";
        json_t *member;
        g_string_append_c(out, '{');
        json_object_foreach((json_t *)json, key, member)
        {
            append_key(out, before, key);
            append_tree(out, member);
            before = ", ";
        }
        g_string_append_c(out, '}');
    } else if (json_is_array(json)) {
        g_string_append_c(out, '[');
        for (size_t i = 0; i < json_array_size(json); i++) {
            g_string_append(out, i ? ", " : "");
            append_tree(out, json_array_get(json, i));
        }
        g_string_append_c(out, ']');
    } else if (json_is_string(json)) {
        append_string(out, json_string_value(json), json_string_length(json));
    } else if (json_is_integer(json)) {
        append_value(out, &(PtValue){.kind = PT_VALUE_INT, .integer = json_integer_value(json)});
    } else if (json_is_real(json)) {
        append_value(out, &(PtValue){.kind = PT_VALUE_NUMBER, .number = json_real_value(json)});
    } else {
        g_string_append(out, json_is_true(json) ? "true" : json_is_false(json) ? "false" : "null");
    }
}

static void append_value(GString *out, const PtValue *value)
{
    switch (value->kind) {
    case PT_VALUE_MISSING:
        g_string_append(out, "null");
        break;
    case PT_VALUE_TEXT:
        append_string(out, value->text, value->length);
        break;
    case PT_VALUE_JSON:
        append_tree(out, value->json);
        break;
    case PT_VALUE_BOOL:
        g_string_append(out, value->integer ? "true" : "false");
        break;
    case PT_VALUE_DATE:
        g_string_append_c(out, '"');
        pt_value_append_plain(out, value);
        g_string_append_c(out, '"');
        break;
    default:
        pt_value_append_plain(out, value);
    }
}

static void start_member(PtOutput *output, const char *name)
{
    Json *json = output->state;
    append_key(output->out, json->members++ ? ",\n  " : "{\n  ", name);
}

static void json_field(PtOutput *output, const char *name, const PtValue *value)
{
    start_member(output, name);
    append_value(output->out, value);
}

static void json_clear(PtOutput *output)
{
    Json *json = output->state;
    if (json->keys)
        g_string_free(json->keys, TRUE);
    g_free(json->key_ends);
}

static void json_table(PtOutput *output)
{
    Json *json = output->state;
    json_clear(output);
    json->keys = g_string_new(NULL);
    json->key_ends = g_new0(size_t, output->column_count + 1);
    for (size_t i = 0; i < output->column_count; i++) {
        append_key(json->keys, i ? ", " : "\n    {", output->columns[i]);
        json->key_ends[i + 1] = json->keys->len;
    }
    start_member(output, output->table);
    g_string_append_c(output->out, '[');
}

static void json_cell(PtOutput *output, const PtValue *value)
{
    const Json *json = output->state;
    const size_t *key = json->key_ends + output->column;
    if (output->column == 0 && output->row > 0)
        g_string_append_c(output->out, ',');
    pt_output_append(output->out, json->keys->str + key[0], key[1] - key[0]);
    append_value(output->out, value);
    if (output->column + 1 == output->column_count)
        g_string_append_c(output->out, '}');
}

static void json_end_table(PtOutput *output)
{
    g_string_append(output->out, output->row ? "\n  ]" : "]");
}

static void json_finish(PtOutput *output)
{
    const Json *json = output->state;
    g_string_append(output->out, json->members ? "\n}\n" : "{}\n");
}

const PtOutputBackend pt_output_json_backend = {
    .state_size = sizeof(Json),
    .field = json_field,
    .table = json_table,
    .cell = json_cell,
    .end_table = json_end_table,
    .finish = json_finish,
    .clear = json_clear,
};

bool pt_json_write(FILE *file, const json_t *value, GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    append_tree(line, value);
    g_string_append_c(line, '\n');
    if (fwrite(line->str, 1, line->len, file) != line->len || fflush(file) != 0)
        return pt_fail_errno(error, "cannot write the result");
    return true;
}
