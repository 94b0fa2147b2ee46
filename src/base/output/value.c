/* How one value is spelled, for programs and for people. */
#include "base/output/backend.h"

#include "base/dates.h"
#include "base/numbers.h"
#include "base/text.h"
#include "base/units.h"

#include <math.h>
#include <stdlib.h>

static void append_json(GString *out, const json_t *json)
{
    if (json_is_string(json)) {
        pt_output_append(out, json_string_value(json), json_string_length(json));
        return;
    }
    char *text = json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    g_string_append(out, text ? text : "");
    free(text);
}

static void append_joined(GString *out, const json_t *json)
{
    if (!json_is_array(json))
        append_json(out, json);
    for (size_t i = 0; i < json_array_size(json); i++) {
        g_string_append(out, i ? "; " : "");
        append_json(out, json_array_get(json, i));
    }
}

void pt_value_append_plain(GString *out, const PtValue *value)
{
    char number[PT_NUMBER_SIZE], date[PT_DATE_SIZE];
    switch (value->kind) {
    case PT_VALUE_MISSING:
        break;
    case PT_VALUE_TEXT:
        pt_output_append(out, value->text, value->length);
        break;
    case PT_VALUE_JSON:
        append_joined(out, value->json);
        break;
    case PT_VALUE_DATE:
        g_string_append(out, pt_date_format(value->number, date));
        break;
    case PT_VALUE_BOOL:
    case PT_VALUE_INT:
    case PT_VALUE_SIZE:
        pt_output_append(out, number, pt_integer_format(value->integer, number));
        break;
    case PT_VALUE_NUMBER:
    case PT_VALUE_SHARE:
    case PT_VALUE_DURATION:
        pt_output_append(out, number, pt_number_format(value->number, number));
        break;
    }
}

static void append_rounded(GString *out, double number, int decimals)
{
    char format[16], text[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(format, sizeof format, fabs(number) < 1e15 ? "%%.%df" : "%%.%de", CLAMP(decimals, 0, 15));
    g_ascii_formatd(text, sizeof text, format, number);
    bool negative_zero = text[0] == '-' && !strpbrk(text, "123456789");
    g_string_append(out, text + negative_zero);
}

void pt_value_append_readable(GString *out, const PtValue *value)
{
    switch (value->kind) {
    case PT_VALUE_MISSING:
        g_string_append_c(out, '-');
        break;
    case PT_VALUE_TEXT:
        pt_text_append_safe(out, value->text, (gssize)value->length, 0);
        break;
    case PT_VALUE_JSON: {
        g_autoptr(GString) joined = g_string_new(NULL);
        append_joined(joined, value->json);
        pt_text_append_safe(out, joined->str, (gssize)joined->len, 0);
        break;
    }
    case PT_VALUE_BOOL:
        g_string_append(out, value->integer ? "yes" : "no");
        break;
    case PT_VALUE_DATE:
        pt_value_append_plain(out, &(PtValue){.kind = PT_VALUE_DATE, .number = floor(value->number)});
        break;
    case PT_VALUE_INT:
        pt_value_append_plain(out, value);
        break;
    case PT_VALUE_NUMBER:
        append_rounded(out, value->number, value->decimals);
        break;
    case PT_VALUE_SHARE:
        g_string_append(out, pt_share_format(value->number).text);
        break;
    case PT_VALUE_DURATION:
        g_string_append(out, pt_duration_format(value->number).text);
        break;
    case PT_VALUE_SIZE:
        g_string_append(out, pt_size_format((uint64_t)value->integer).text);
        break;
    }
}
