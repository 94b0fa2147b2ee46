/* Rewrites the shared SQL for PostgreSQL. */
#include "store/postgres/postgres.h"

#include <math.h>
#include <string.h>

/* An upper-case letter is a NULL of that type, and N one of no type. */
static char letter_of(const PtSqlValue *value)
{
    switch (value->type) {
    case PT_SQL_INT:
        return 'i';
    case PT_SQL_REAL:
        return isnan(value->real) ? 'R' : 'r';
    case PT_SQL_TEXT:
        return value->text ? 't' : 'T';
    case PT_SQL_BYTES:
        return value->bytes ? 'b' : 'B';
    default:
        return 'N';
    }
}

char *pt_pg_signature(const PtSqlValue *values)
{
    GString *signature = g_string_new(NULL);
    for (; values && values->type != PT_SQL_END; values++)
        g_string_append_c(signature, letter_of(values));
    return g_string_free(signature, FALSE);
}

static bool begins_condition(const GString *before)
{
    return g_str_has_suffix(before->str, "(") || g_str_has_suffix(before->str, " WHERE ") ||
           g_str_has_suffix(before->str, " AND ") || g_str_has_suffix(before->str, " OR ");
}

/* "?2 IS NULL OR job = ?2" is settled here, since one plan for both cases could use no index.
 * Returns the text after what it took. */
static const char *append_parameter(GString *out, const char *digits, const char *signature)
{
    static const char test[] = " IS NULL OR ";
    char *rest = NULL;
    size_t number = g_ascii_strtoull(digits, &rest, 10);
    g_assert(number >= 1 && number <= strlen(signature));
    char letter = signature[number - 1];
    if (g_str_has_prefix(rest, test) && begins_condition(out)) {
        g_string_append(out, g_ascii_isupper(letter) ? "TRUE OR " : "FALSE OR ");
        return rest + strlen(test);
    }
    if (letter == 'N')
        g_string_append(out, "NULL");
    else if (g_ascii_tolower(letter) == 't')
        g_string_append_printf(out, "($%zu COLLATE \"C\")", number);
    else
        g_string_append_printf(out, "$%zu", number);
    return rest;
}

char *pt_pg_translate(const char *sql, const char *signature)
{
    GString *out = g_string_new(NULL);
    for (bool quoted = false; *sql;) {
        quoted ^= *sql == '\'';
        if (*sql == '?' && !quoted)
            sql = append_parameter(out, sql + 1, signature);
        else
            g_string_append_c(out, *sql++);
    }
    return g_string_free(out, FALSE);
}

/* Text sorts by its bytes, as in SQLite, whatever the database's locale. */
char *pt_pg_translate_migration(const char *script)
{
    g_autoptr(GRegex) column = g_regex_new("(?<!AS )\\bTEXT\\b", 0, 0, NULL);
    return g_regex_replace_literal(column, script, -1, 0, "TEXT COLLATE \"C\"", 0, NULL);
}
