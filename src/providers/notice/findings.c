#include "providers/notice/findings.h"

#include <inttypes.h>
#include <string.h>

#define RULE "portent/cause"

enum {
    ANNOTATION_CHARACTERS = 4000
};

static void append_escaped(GString *out, const char *text, const char *special)
{
    for (; *text; text++) {
        if (strchr(special, *text))
            g_string_append_printf(out, "%%%02X", *text);
        else
            g_string_append_c(out, *text);
    }
}

static void append_annotation(GString *out, const char *level, const char *title, const PtNoticePlace *place)
{
    g_string_append_printf(out, "::%s ", level);
    if (place->file) {
        g_string_append(out, "file=");
        append_escaped(out, place->file, "%\r\n:,#");
        g_string_append_printf(out, ",line=%u,", MAX(place->line, 1));
    }
    g_string_append(out, "title=");
    append_escaped(out, title, "%\r\n:,");
    g_string_append(out, "::");
    g_autofree char *message =
        g_utf8_substring(place->message, 0, MIN(ANNOTATION_CHARACTERS, g_utf8_strlen(place->message, -1)));
    append_escaped(out, message, "%\r\n");
    g_string_append_c(out, '\n');
}

void pt_notice_render_annotations(const PtNotice *notice, GString *out)
{
    if (!pt_notice_is_bad(notice))
        return;
    g_autofree char *title = g_strconcat(notice->job, " ", notice->headline, NULL);
    const char *level = notice->state == PT_NOTICE_FAILED ? "error" : "warning";
    if (!notice->places->len)
        append_annotation(out, level, title, &(PtNoticePlace){.message = notice->reason ? notice->reason : title});
    for (guint i = 0; i < notice->places->len; i++)
        append_annotation(out, i ? "notice" : level, i ? "Another possible cause" : title, notice->places->pdata[i]);
}

/* Equal ones merge, so it holds the place as well. */
static json_t *fingerprint(const PtNoticePlace *place)
{
    return json_sprintf("%016" PRIx64 "%08x%08x", place->fingerprint, place->file ? g_str_hash(place->file) : 0,
                        place->line);
}

/* SARIF reads [text](target) as a link and {0} as an argument. */
static json_t *sarif_message(const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    static const char *const escapes[][2] = {{"\\", "\\\\"}, {"[", "\\["}, {"]", "\\]"}, {"{", "{{"}, {"}", "}}"}};
    for (size_t i = 0; i < G_N_ELEMENTS(escapes); i++)
        g_string_replace(escaped, escapes[i][0], escapes[i][1], 0);
    return json_pack("{s:s}", "text", escaped->str);
}

static json_t *sarif_result(const PtNoticePlace *place, const char *level)
{
    json_t *result =
        json_pack("{s:s, s:s, s:o, s:{s:o}}", "ruleId", RULE, "level", level, "message", sarif_message(place->message),
                  "partialFingerprints", "portentCause/v1", fingerprint(place));
    if (place->file) {
        g_autofree char *uri = g_uri_escape_string(place->file, "/", FALSE);
        json_object_set_new(result, "locations",
                            json_pack("[{s:{s:{s:s}, s:{s:i}}}]", "physicalLocation", "artifactLocation", "uri", uri,
                                      "region", "startLine", (int)CLAMP(place->line, 1, G_MAXINT)));
    }
    return result;
}

json_t *pt_notice_to_sarif(const PtNotice *notice)
{
    json_t *results = json_array();
    const char *level = notice->state == PT_NOTICE_FAILED ? "error" : "warning";
    for (guint i = 0; i < notice->places->len; i++)
        json_array_append_new(results, sarif_result(notice->places->pdata[i], i ? "note" : level));
    json_t *rule =
        json_pack("{s:s, s:{s:s}}", "id", RULE, "shortDescription", "text", "A likely cause of a CI failure");
    return json_pack("{s:s, s:s, s:[{s:{s:{s:s, s:s, s:[o]}}, s:o, s:{s:s, s:s}}]}", "$schema",
                     "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs", "tool", "driver",
                     "name", "Portent", "version", PT_VERSION, "rules", rule, "results", results, "properties", "job",
                     notice->job, "verdict", notice->headline);
}

json_t *pt_notice_to_code_quality(const PtNotice *notice, const char *fallback_file)
{
    json_t *items = json_array();
    for (guint i = 0; i < notice->places->len; i++) {
        const PtNoticePlace *place = notice->places->pdata[i];
        json_t *description = json_sprintf("%s %s: %.*s", notice->job, notice->headline,
                                           (int)strcspn(place->message, "\n"), place->message);
        json_array_append_new(items, json_pack("{s:o, s:s, s:o, s:s, s:{s:o, s:{s:i}}}", "description", description,
                                               "check_name", RULE, "fingerprint", fingerprint(place), "severity",
                                               i ? "info" : "major", "location", "path",
                                               pt_json_text(place->file ? place->file : fallback_file), "lines",
                                               "begin", place->file ? (int)CLAMP(place->line, 1, G_MAXINT) : 1));
    }
    return items;
}
