/* Numbers, booleans and missing values as people and spreadsheets spell them. Nothing here depends on the locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    PT_NUMBER_INVALID,
    PT_NUMBER_VALID,
    PT_NUMBER_AMBIGUOUS /* 1,234 or 1.234, and no decimal mark was given */
} PtNumberResult;

/* Reads all of `text` in any spelling of docs/tables.md. An unknown (0) `*mark` is set when the value proves the
 * decimal mark; a value that contradicts a known one is invalid. */
PtNumberResult pt_number_parse(const char *text, size_t length, char *mark, double *value);

/* Reads all of `text` as sign, digits, `mark` and exponent: fast, correctly rounded and finite. */
bool pt_number_parse_plain(const char *text, size_t length, char mark, double *value);

/* Whether a plain number's mark could as well separate thousands. */
bool pt_number_looks_grouped(const char *text, size_t length, char mark);

/* true, yes, on, y, t and 1, or their opposites, in any letter case. */
bool pt_boolean_parse(const char *text, size_t length, bool *value);

/* Whether `text` stands for no value among numbers or dates: nothing, NA, null, ?, #DIV/0! and the like. */
bool pt_value_is_missing(const char *text, size_t length);

#define PT_NUMBER_SIZE 32
/* Both write a NUL and return the length. A finite double keeps at least nine significant digits. */
size_t pt_integer_format(int64_t value, char buffer[PT_NUMBER_SIZE]);
size_t pt_number_format(double value, char buffer[PT_NUMBER_SIZE]);
