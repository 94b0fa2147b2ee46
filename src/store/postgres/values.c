/* Values in PostgreSQL's binary form. */
#include "store/postgres/postgres.h"

#include <math.h>
#include <string.h>

enum {
    BOOL_OID = 16,
    BYTEA_OID = 17,
    INT8_OID = 20,
    INT2_OID = 21,
    INT4_OID = 23,
    TEXT_OID = 25,
    FLOAT8_OID = 701,
    NUMERIC_OID = 1700,
    NUMERIC_NEGATIVE = 0x4000,
};

/* A byte B of 0x80 or more is written as the private character U+10FE00 + B, where it is not part of valid UTF-8 or is
 * part of such a character. */
#define ESCAPES 0x10FE00U
#define ESCAPE_START "\xF4\x8F"

static bool is_escape(gunichar character)
{
    return character >= ESCAPES + 0x80 && character <= ESCAPES + 0xFF;
}

char *pt_pg_escape_text(const char *text)
{
    if (g_utf8_validate(text, -1, NULL) && !strstr(text, ESCAPE_START))
        return NULL;
    GString *out = g_string_new(NULL);
    while (*text) {
        gunichar character = g_utf8_get_char_validated(text, -1);
        if (g_unichar_validate(character) && !is_escape(character)) {
            g_string_append_unichar(out, character);
            text = g_utf8_next_char(text);
        } else {
            g_string_append_unichar(out, ESCAPES + (guchar)*text++);
        }
    }
    return g_string_free(out, FALSE);
}

size_t pt_pg_unescape_text(char *text, size_t size)
{
    char *out = strstr(text, ESCAPE_START);
    if (!out)
        return size;
    for (const char *in = out; *in;) {
        gunichar character = *in == ESCAPE_START[0] ? g_utf8_get_char_validated(in, -1) : 0;
        *out++ = (char)(is_escape(character) ? character - ESCAPES : (guchar)*in);
        in += is_escape(character) ? 4 : 1;
    }
    *out = '\0';
    return (size_t)(out - text);
}

static void encode_word(const void *word, const char **data, int *size, char **owned)
{
    uint64_t bits = 0;
    memcpy(&bits, word, sizeof bits);
    bits = GUINT64_TO_BE(bits);
    *data = *owned = g_memdup2(&bits, sizeof bits);
    *size = sizeof bits;
}

Oid pt_pg_encode(const PtSqlValue *value, const char **data, int *size, char **owned)
{
    *data = *owned = NULL;
    *size = 0;
    switch (value->type) {
    case PT_SQL_INT:
        encode_word(&value->integer, data, size, owned);
        return INT8_OID;
    case PT_SQL_REAL:
        if (!isnan(value->real)) /* SQLite stores it as NULL */
            encode_word(&value->real, data, size, owned);
        return FLOAT8_OID;
    case PT_SQL_TEXT:
        if (value->text) {
            *owned = pt_pg_escape_text(value->text);
            *data = *owned ? *owned : value->text;
            *size = (int)strlen(*data);
        }
        return TEXT_OID;
    case PT_SQL_BYTES:
        if (value->bytes) {
            *size = (int)MIN(g_bytes_get_size(value->bytes), G_MAXINT);
            *data = *size ? g_bytes_get_data(value->bytes, NULL) : "";
        }
        return BYTEA_OID;
    default:
        return TEXT_OID;
    }
}

static int64_t read_signed(const char *data, size_t size)
{
    uint64_t bits = (guchar)data[0] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | (guchar)data[i];
    return (int64_t)bits;
}

static PtPgCell whole_cell(int64_t number)
{
    return (PtPgCell){.type = PT_SQL_INT, .integer = number, .real = (double)number};
}

static PtPgCell real_cell(double number)
{
    return (PtPgCell){.type = PT_SQL_REAL, .real = number, .integer = fabs(number) < 0x1p63 ? (int64_t)number : 0};
}

/* What sum() and avg() give: the count of digits, the first one's power, sign and scale, then digits to base 10,000. */
static PtPgCell numeric_cell(const char *data)
{
    int64_t count = read_signed(data, 2), power = read_signed(data + 2, 2), whole = 0;
    int sign = read_signed(data + 4, 2) == NUMERIC_NEGATIVE ? -1 : 1;
    bool fits = read_signed(data + 6, 2) == 0;
    double number = 0;
    for (int64_t i = 0; i < MAX(count, power + 1); i++) {
        int64_t digit = i < count ? sign * read_signed(data + 8 + 2 * i, 2) : 0;
        number += (double)digit * pow(10000, (double)(power - i));
        fits = fits && !__builtin_mul_overflow(whole, 10000, &whole) && !__builtin_add_overflow(whole, digit, &whole);
    }
    return fits ? whole_cell(whole) : real_cell(number);
}

/* Text and bytes are copied to `*room`, which moves on. */
static PtPgCell decode(Oid type, const char *data, size_t size, char **room)
{
    if (type == BOOL_OID || type == INT2_OID || type == INT4_OID || type == INT8_OID)
        return whole_cell(read_signed(data, size));
    if (type == NUMERIC_OID)
        return numeric_cell(data);
    if (type == FLOAT8_OID) {
        int64_t bits = read_signed(data, size);
        double number = 0;
        memcpy(&number, &bits, sizeof number);
        return real_cell(number);
    }
    char *copy = memcpy(*room, data, size + 1);
    *room += size + 1;
    if (type == BYTEA_OID)
        return (PtPgCell){.type = PT_SQL_BYTES, .data = copy, .size = size};
    return (PtPgCell){.type = PT_SQL_TEXT, .data = copy, .size = pt_pg_unescape_text(copy, size)};
}

PtPgCell *pt_pg_row_new(const PtPq *pq, const PGresult *result)
{
    int columns = pq->PQnfields(result);
    size_t size = 1;
    for (int i = 0; i < columns; i++)
        size += sizeof(PtPgCell) + (size_t)pq->PQgetlength(result, 0, i) + 1;
    PtPgCell *cells = g_malloc(size);
    char *room = (char *)(cells + columns);
    for (int i = 0; i < columns; i++)
        cells[i] = pq->PQgetisnull(result, 0, i) ? (PtPgCell){.type = PT_SQL_NULL}
                                                 : decode(pq->PQftype(result, i), pq->PQgetvalue(result, 0, i),
                                                          (size_t)pq->PQgetlength(result, 0, i), &room);
    return cells;
}
