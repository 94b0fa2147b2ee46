/* What a format of the writer implements. Private to base/output and base/page. */
#pragma once

#include "base/output.h"

#include <string.h>

typedef enum {
    PT_VALUE_MISSING,
    PT_VALUE_TEXT,
    PT_VALUE_JSON,
    PT_VALUE_BOOL,
    PT_VALUE_DATE,
    PT_VALUE_INT, /* quantities from here on */
    PT_VALUE_NUMBER,
    PT_VALUE_SHARE,
    PT_VALUE_DURATION,
    PT_VALUE_SIZE
} PtValueKind;

typedef struct {
    PtValueKind kind;
    int decimals;
    union {
        int64_t integer; /* also bool and size */
        double number;
        const char *text; /* valid UTF-8 */
        const json_t *json;
    };
    size_t length;
} PtValue;

/* Each appends to `out`. A NULL entry does nothing. */
typedef struct {
    size_t state_size; /* zeroed at the start */
    void (*field)(PtOutput *output, const char *name, const PtValue *value);
    void (*table)(PtOutput *output);
    void (*cell)(PtOutput *output, const PtValue *value);
    void (*end_table)(PtOutput *output);
    void (*note)(PtOutput *output, const char *text);
    void (*finish)(PtOutput *output);
    void (*clear)(PtOutput *output);
} PtOutputBackend;

struct PtOutput {
    const PtOutputBackend *backend;
    void *state;
    PtFormat format;
    GString *out;
    FILE *file; /* NULL keeps everything in `out` */
    bool on_terminal;
    int write_errno;
    char *field; /* awaits its value */
    char *table; /* NULL outside a table */
    char **columns;
    size_t column_count, column, row;
};

extern const PtOutputBackend pt_output_text_backend, pt_output_csv_backend, pt_output_json_backend;

PtOutput *pt_output_new_with(const PtOutputBackend *backend);
void pt_output_end_table(PtOutput *output);

/* Appends the value as a program reads it, unquoted and unescaped. */
void pt_value_append_plain(GString *out, const PtValue *value);
/* Appends the value as a person reads it: one line, safe on a terminal. */
void pt_value_append_readable(GString *out, const PtValue *value);

/* g_string_append_len without a call, for the loops over cells. */
static inline void pt_output_append(GString *out, const char *text, size_t length)
{
    if (out->len + length >= out->allocated_len) {
        g_string_append_len(out, text, (gssize)length);
        return;
    }
    memcpy(out->str + out->len, text, length);
    out->len += length;
    out->str[out->len] = '\0';
}
