#include "suites/reports/json.h"

#include "base/numbers.h"

#include <math.h>

#define LONGEST_ESCAPE 12 /* a surrogate pair */
#define LONGEST_LITERAL 64

/* The first byte of the next token. Commas and colons add nothing that we need. */
static char peek(PtJson *json)
{
    PtSlice *unread = &json->input->unread;
    while (!json->failed) {
        while (unread->at < unread->end && ((unsigned char)*unread->at <= ' ' || pt_is_one_of(*unread->at, ",:")))
            unread->at++;
        if (unread->at < unread->end)
            return *unread->at;
        json->failed = !pt_input_more(json->input);
    }
    return '\0';
}

static bool take_code_unit(PtSlice *text, gunichar *unit)
{
    if (pt_slice_length(*text) < 6 || !pt_slice_starts(*text, "\\u"))
        return false;
    *unit = 0;
    for (int i = 2; i < 6; i++) {
        if (!g_ascii_isxdigit(text->at[i]))
            return false;
        *unit = *unit * 16 + (gunichar)g_ascii_xdigit_value(text->at[i]);
    }
    text->at += 6;
    return true;
}

static gunichar take_escape(PtSlice *text)
{
    gunichar unit, low;
    if (take_code_unit(text, &unit)) {
        PtSlice rest = *text;
        if (unit >> 10 == 0xD800 >> 10 && take_code_unit(&rest, &low) && low >> 10 == 0xDC00 >> 10) {
            *text = rest;
            return 0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00);
        }
        return !unit ? ' ' : g_unichar_validate(unit) ? unit : 0xFFFD;
    }
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = memchr(letters, pt_slice_peek(*text, 1), sizeof letters - 1);
    text->at += letter ? 2 : 1;
    return letter ? (gunichar)meanings[letter - letters] : '\\';
}

static void read_string(PtJson *json, GString *out)
{
    PtSlice *unread = &json->input->unread;
    unread->at++;
    while (pt_input_want(json->input, 1)) {
        const char *stop = unread->at;
        while (stop < unread->end && *stop != '"' && *stop != '\\')
            stop++;
        pt_report_text_append(out, unread->at, stop);
        unread->at = stop;
        if (pt_slice_take(unread, "\""))
            return;
        if (stop < unread->end) {
            pt_input_want(json->input, LONGEST_ESCAPE);
            char bytes[6];
            pt_report_text_append(out, bytes, bytes + g_unichar_to_utf8(take_escape(unread), bytes));
        }
    }
    json->failed = true;
}

static void read_scalar(PtJson *json, GString *out)
{
    if (peek(json) == '"') {
        read_string(json, out);
        return;
    }
    PtSlice *unread = &json->input->unread;
    pt_input_want(json->input, LONGEST_LITERAL);
    PtSlice word = {unread->at, unread->at};
    while (word.end < unread->end && (g_ascii_isalnum(*word.end) || pt_is_one_of(*word.end, "+-.")))
        word.end++;
    unread->at = word.end;
    json->failed |= word.at == word.end;
    if (!pt_slice_is(word, "null"))
        pt_report_text_append(out, word.at, word.end);
}

void pt_json_skip(PtJson *json)
{
    size_t depth = 0;
    do {
        char first = peek(json);
        bool opens = first == '{' || first == '[', closes = depth && (first == '}' || first == ']');
        if (opens || closes)
            json->input->unread.at++;
        else if (first)
            read_scalar(json, NULL);
        depth = depth + opens - closes;
    } while (depth && !json->failed);
}

bool pt_json_enter(PtJson *json, char bracket)
{
    if (peek(json) != bracket) {
        pt_json_skip(json);
        return false;
    }
    json->input->unread.at++;
    return true;
}

static bool goes_on(PtJson *json, char closing)
{
    char first = peek(json);
    json->input->unread.at += first == closing;
    return first && first != closing;
}

bool pt_json_next_item(PtJson *json)
{
    return goes_on(json, ']');
}

bool pt_json_next_member(PtJson *json)
{
    if (!goes_on(json, '}'))
        return false;
    PtSlice *unread = &json->input->unread;
    json->failed = *unread->at != '"';
    if (json->failed)
        return false;
    pt_input_want(json->input, sizeof json->key); /* the keys that we know have no escapes */
    size_t length = 0;
    for (char byte; length < sizeof json->key - 1 && (byte = pt_slice_peek(*unread, length + 1)) && byte != '"';)
        json->key[length++] = byte;
    json->key[length] = '\0';
    read_string(json, NULL);
    return !json->failed;
}

void pt_json_read_text(PtJson *json, GString *out)
{
    bool is_list = peek(json) == '[';
    json->input->unread.at += is_list;
    while (!is_list || pt_json_next_item(json)) {
        char first = peek(json);
        if (first == '{' || first == '[') {
            pt_json_skip(json);
        } else if (first) {
            if (out->len && out->len < PT_REPORT_TEXT_BYTES)
                g_string_append(out, " > ");
            read_scalar(json, out);
        }
        if (!is_list)
            break;
    }
}

PtJsonRecord pt_json_record(const char *const *paths)
{
    PtJsonRecord record = {.paths = paths};
    for (int i = 0; paths[i]; i++)
        record.values[i] = g_string_new(NULL);
    return record;
}

void pt_json_record_clear(PtJsonRecord *record)
{
    for (int i = 0; record->paths[i]; i++)
        g_string_free(record->values[i], TRUE);
}

/* Reads the object that the first `depth` bytes of `within` lead to. It recurses no deeper than the paths go. */
static bool read_members(PtJson *json, PtJsonRecord *record, const char *within, size_t depth)
{
    if (!pt_json_enter(json, '{'))
        return false;
    while (pt_json_next_member(json)) {
        size_t end = depth + strlen(json->key);
        const char *const *path = record->paths;
        while (*path && !(strncmp(*path, within, depth) == 0 && strncmp(*path + depth, json->key, end - depth) == 0 &&
                          (!(*path)[end] || (*path)[end] == '.')))
            path++;
        if (!*path)
            pt_json_skip(json);
        else if ((*path)[end])
            read_members(json, record, *path, end + 1);
        else
            pt_json_read_text(json, record->values[path - record->paths]);
    }
    return !json->failed;
}

bool pt_json_read_record(PtJson *json, PtJsonRecord *record)
{
    for (int i = 0; record->paths[i]; i++)
        g_string_truncate(record->values[i], 0);
    return read_members(json, record, "", 0);
}

double pt_json_field_number(const PtJsonRecord *record, int field)
{
    double value;
    return pt_number_parse_plain(record->values[field]->str, record->values[field]->len, '.', &value) ? value : NAN;
}
