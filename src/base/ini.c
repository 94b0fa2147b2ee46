#include "base/ini.h"

#include "base/error.h"
#include "base/file.h"

#define NO_BREAK_SPACE "\xC2\xA0"

enum {
    MAX_FILE_BYTES = 1 << 20
};

/* Text that is copied from a web page has no-break spaces. */
static void plain_spaces(char *text)
{
    char *out = text;
    for (const char *at = text; *at; at++) {
        bool no_break = at[0] == NO_BREAK_SPACE[0] && at[1] == NO_BREAK_SPACE[1];
        *out++ = no_break ? (char)' ' : *at;
        at += no_break;
    }
    *out = '\0';
}

static bool is_sound(const char *line, bool in_section)
{
    if (*line == '[')
        return line[1] != ']' && strpbrk(line + 1, "[]") == line + strlen(line) - 1 && g_str_has_suffix(line, "]");
    return in_section && *line != '=' && strchr(line, '=');
}

/* GKeyFile knows neither `;` comments nor lines that end in CR, and cannot say which line is wrong. */
static bool append_lines(GString *plain, char *text, const char *path, GError **error)
{
    for (unsigned number = 1; *text; number++) {
        char *line = text, *end = text + strcspn(text, "\r\n");
        text = end + (*end != '\0') + g_str_has_prefix(end, "\r\n");
        *end = '\0';
        if (!*g_strstrip(line) || *line == ';' || *line == '#')
            continue;
        if (!is_sound(line, plain->len))
            return pt_fail(error, PT_ERROR_INPUT, "%s:%u: expected [SECTION]%s; mend the line, or start it with #",
                           path, number, plain->len ? " or NAME = VALUE" : "");
        g_string_append_c(g_string_append(plain, line), '\n');
    }
    return true;
}

GKeyFile *pt_ini_load(const char *path, const char *first_section, GError **error)
{
    g_autoptr(GString) text = pt_file_read(path, "settings file", MAX_FILE_BYTES, error);
    if (!text)
        return NULL;
    if (!g_utf8_validate_len(text->str, text->len, NULL)) {
        pt_error_set(error, PT_ERROR_INPUT, "%s: this is not UTF-8 text; save it as UTF-8", path);
        return NULL;
    }
    plain_spaces(text->str);
    g_autoptr(GString) plain = g_string_new(NULL);
    if (first_section)
        g_string_printf(plain, "[%s]\n", first_section);
    if (!append_lines(plain, text->str, path, error))
        return NULL;
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (g_key_file_load_from_data(file, plain->str, plain->len, G_KEY_FILE_NONE, NULL))
        return g_steal_pointer(&file);
    pt_error_set(error, PT_ERROR_INPUT, "%s: a name holds a bracket or a control character; take that out", path);
    return NULL;
}

/* A comment's mark needs a space on each side, so that `Build #2` and `a;b` stay whole. */
static char *without_comment(char *value)
{
    char *closing = *value && strchr("\"'", *value) ? strchr(value + 1, *value) : NULL;
    for (char *at = closing ? closing : value; *at; at++)
        if (g_ascii_isspace(at[0]) && (at[1] == '#' || at[1] == ';') && g_ascii_isspace(at[2]))
            at[1] = '\0';
    return g_strstrip(value);
}

char *pt_ini_value(GKeyFile *file, const char *section, const char *name)
{
    g_autofree char *value = g_key_file_get_value(file, section, name, NULL);
    if (!value)
        return g_strdup("");
    size_t length = strlen(without_comment(value));
    bool quoted = length > 1 && strchr("\"'", value[0]) && strchr(value + 1, value[0]) == value + length - 1;
    return quoted ? g_strndup(value + 1, length - 2) : g_strdup(value);
}
