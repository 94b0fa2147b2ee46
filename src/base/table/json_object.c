#include "base/table/json_object.h"

#include <string.h>

#define REPLACEMENT_CHARACTER 0xFFFD

typedef struct {
    PtJsonWalk *walk;
    char *at;
    const char *end;
    char path[PT_JSON_MAX_PATH + 2];
} Parser;

static bool fail(Parser *parser, const char *fault)
{
    parser->walk->fault = parser->at < parser->end ? fault : "it ends too early";
    return false;
}

static inline bool is_space(char byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

/* Returns the next byte that is not a space, or 0 at the end. */
static inline char next_byte(Parser *parser)
{
    for (; parser->at < parser->end; parser->at++) {
        if (!is_space(*parser->at))
            return *parser->at;
        parser->walk->lines += *parser->at == '\n';
    }
    return '\0';
}

static inline bool take(Parser *parser, char byte)
{
    bool found = next_byte(parser) == byte;
    parser->at += found;
    return found;
}

/* The code unit of the \uXXXX at `at`, or -1. */
static int code_unit(const char *at)
{
    if (at[0] != '\\' || at[1] != 'u')
        return -1;
    int unit = 0;
    for (int i = 2; i < 6; i++) {
        if (!g_ascii_isxdigit(at[i]))
            return -1;
        unit = unit * 16 + g_ascii_xdigit_value(at[i]);
    }
    return unit;
}

/* Returns the character of the escape at the parser, or 0 for a wrong one. */
static gunichar take_escape(Parser *parser)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    int unit = code_unit(parser->at);
    if (unit < 0) {
        const char *letter = strchr(letters, parser->at[1]);
        parser->at += letter ? 2 : 0;
        return letter ? (gunichar)meanings[letter - letters] : 0;
    }
    parser->at += 6;
    if (unit < 0xD800 || unit > 0xDFFF)
        return unit ? (gunichar)unit : ' ';
    int low = code_unit(parser->at);
    if (unit >= 0xDC00 || low < 0xDC00 || low > 0xDFFF)
        return REPLACEMENT_CHARACTER;
    parser->at += 6;
    return (gunichar)(0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00));
}

/* Decodes the string into `cell`, or only checks it where that is NULL. */
static bool take_string(Parser *parser, PtCell *cell)
{
    char *start = ++parser->at, *out = start;
    for (;;) {
        char *at = parser->at;
        unsigned char bits = 0;
        for (; (unsigned char)*at >= ' ' && *at != '"' && *at != '\\'; at++)
            bits |= (unsigned char)*at;
        size_t length = (size_t)(at - parser->at);
        if (bits >= 0x80 && !g_utf8_validate_len(parser->at, length, NULL))
            return fail(parser, "it is not UTF-8 text");
        if (cell && out != parser->at)
            memmove(out, parser->at, length);
        out += length;
        parser->at = at;
        if (at >= parser->end || (*at != '"' && *at != '\\'))
            return fail(parser, "a string holds a line break or another control character");
        if (*at == '"')
            break;
        gunichar character = take_escape(parser);
        if (!character)
            return fail(parser, "a backslash in a string must be doubled");
        out += g_unichar_to_utf8(character, cell ? out : NULL);
    }
    parser->at++;
    if (cell)
        *cell = (PtCell){start, (size_t)(out - start)};
    return true;
}

static bool is_word(PtCell cell, const char *word)
{
    return cell.length == strlen(word) && memcmp(cell.text, word, cell.length) == 0;
}

/* A number keeps its digits, and is checked when it is read as one. Python writes NaN and Infinity. */
static bool take_literal(Parser *parser, PtCell *cell)
{
    char *start = parser->at, *at = start;
    while ((unsigned char)(*at - '0') <= 9 || (unsigned char)((*at | 0x20) - 'a') < 26 || *at == '.' || *at == '-' ||
           *at == '+')
        at++;
    *cell = (PtCell){start, (size_t)(at - start)};
    if (!g_ascii_isdigit(start[*start == '-']) && !is_word(*cell, "true") && !is_word(*cell, "false")) {
        if (!is_word(*cell, "null") && !is_word(*cell, "NaN") && !is_word(*cell, "Infinity") &&
            !is_word(*cell, "-Infinity"))
            return fail(parser, "expected a value; text needs double quotes");
        cell->length = 0;
    }
    parser->at = at;
    return true;
}

static bool take_name(Parser *parser, PtCell *name)
{
    if (next_byte(parser) != '"')
        return fail(parser, "expected a name in double quotes");
    return take_string(parser, name) && (take(parser, ':') || fail(parser, "expected a colon after a name"));
}

static bool take_closing(Parser *parser, char closing)
{
    return take(parser, closing) || fail(parser, "expected a comma or a closing bracket");
}

static bool skip_value(Parser *parser)
{
    char opening = next_byte(parser);
    if (opening == '"')
        return take_string(parser, NULL);
    if (opening != '[' && opening != '{')
        return take_literal(parser, &(PtCell){0});
    char closing = opening == '[' ? ']' : '}';
    parser->at++;
    if (take(parser, closing))
        return true;
    do {
        if ((opening == '{' && !take_name(parser, NULL)) || !skip_value(parser))
            return false;
    } while (take(parser, ','));
    return take_closing(parser, closing);
}

static bool take_array(Parser *parser, PtCell *cell)
{
    char *start = parser->at, *out = start;
    if (!skip_value(parser))
        return false;
    bool in_string = false;
    for (const char *at = start; at < parser->at; at++) {
        in_string ^= *at == '"';
        if (*at == '\\')
            *out++ = *at++;
        if (in_string || !is_space(*at))
            *out++ = *at;
    }
    *cell = (PtCell){start, out - start > 2 ? (size_t)(out - start) : 0};
    return true;
}

static bool walk_members(Parser *parser, size_t prefix)
{
    parser->at++;
    if (take(parser, '}'))
        return true;
    do {
        PtCell name, cell;
        if (!take_name(parser, &name))
            return false;
        size_t length = prefix + name.length;
        if (length > PT_JSON_MAX_PATH)
            return fail(parser, "a name is past the limit of " G_STRINGIFY(PT_JSON_MAX_PATH) " bytes");
        memcpy(parser->path + prefix, name.text, name.length);
        char first = next_byte(parser);
        parser->path[length] = first == '{' ? '.' : '\0';
        bool taken = first == '{'   ? walk_members(parser, length + 1)
                     : first == '[' ? take_array(parser, &cell)
                     : first == '"' ? take_string(parser, &cell)
                                    : take_literal(parser, &cell);
        if (!taken ||
            (first != '{' && (parser->walk->fault = parser->walk->visit(parser->path, cell, parser->walk->data))))
            return false;
    } while (take(parser, ','));
    return take_closing(parser, '}');
}

bool pt_json_walk_object(PtJsonWalk *walk, char *start, const char *end)
{
    Parser parser;
    parser.walk = walk;
    parser.at = start;
    parser.end = end;
    return walk_members(&parser, 0);
}
