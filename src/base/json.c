#include "base/json.h"

#include "base/dates.h"

#include <math.h>
#include <string.h>

json_t *pt_json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

json_t *pt_json_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *pt_json_time(int64_t microseconds)
{
    char text[PT_DATE_SIZE];
    return microseconds ? pt_json_text(pt_date_format((double)microseconds / G_USEC_PER_SEC, text)) : json_null();
}

json_t *pt_json_texts(const GPtrArray *texts)
{
    json_t *array = json_array();
    for (guint i = 0; i < texts->len; i++)
        json_array_append_new(array, pt_json_text(texts->pdata[i]));
    return array;
}

json_t *pt_json_at(const json_t *json, const char *path)
{
    size_t length = strcspn(path, ".");
    json_t *member = json_object_getn(json, path, length);
    return path[length] ? pt_json_at(member, path + length + 1) : member;
}

const char *pt_json_string_at(const json_t *json, const char *path)
{
    return json_string_value(pt_json_at(json, path));
}
