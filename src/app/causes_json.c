#include "app/causes_json.h"

json_t *pt_causes_to_json(const PtCauses *causes)
{
    json_t *items = json_array();
    for (size_t i = 0; i < causes->count; i++) {
        const PtCause *cause = &causes->items[i];
        json_t *reasons = json_array();
        for (char **reason = cause->reasons; *reason; reason++)
            json_array_append_new(reasons, pt_json_text(*reason));
        g_autofree char *signature = g_strdup_printf("%016" G_GINT64_MODIFIER "x", cause->signature);
        json_array_append_new(items,
                              json_pack("{sI sI sI so ss so so so so}", "line", (json_int_t)cause->line, "first_line",
                                        (json_int_t)cause->first_line, "last_line", (json_int_t)cause->last_line,
                                        "text", pt_json_text(cause->text), "signature", signature, "source_file",
                                        pt_json_text(cause->source_file), "source_line",
                                        cause->source_line ? json_integer(cause->source_line) : json_null(),
                                        "confidence", pt_json_number(cause->confidence), "reasons", reasons));
    }
    return items;
}
