#include "editor/diagnostics.h"

#include "base/file.h"
#include "base/text.h"
#include "editor/positions.h"

#include <inttypes.h>

enum {
    SEVERITY_ERROR = 1,
    SEVERITY_WARNING = 2,
    SEVERITY_INFORMATION = 3,
    TITLE_WIDTH = 120,
};

PtDocument *pt_document_new(const char *uri, const char *text, size_t length)
{
    PtDocument *document = g_atomic_rc_box_new(PtDocument);
    *document = (PtDocument){g_strdup(uri), g_bytes_new(text, length)};
    return document;
}

static void clear_document(void *data)
{
    PtDocument *document = data;
    g_free(document->uri);
    g_bytes_unref(document->text);
}

void pt_document_release(void *document)
{
    g_atomic_rc_box_release_full(document, clear_document);
}

static json_t *describe(const PtFinding *finding, GBytes *now)
{
    PtLineSpot spot = pt_line_follow(finding->then, now, finding->source_line);
    bool failed = finding->run->outcome == PT_OUTCOME_FAIL && !finding->run->stopped;
    int severity = !failed ? SEVERITY_WARNING : finding->leads ? SEVERITY_ERROR : SEVERITY_INFORMATION;
    g_autofree char *headline = pt_finding_headline(finding);
    g_autofree char *message =
        g_strconcat(headline, severity == SEVERITY_INFORMATION ? "; another place to look: " : ": ",
                    finding->text ? finding->text : "",
                    spot.edited            ? " (this line has changed since)"
                    : finding->approximate ? " (the run's version of this file is not here, so the line may be off)"
                                           : "",
                    NULL);
    g_autofree char *code = g_strdup_printf("%.*s:%" PRId64, PT_RUN_ID_SHORT, finding->run->id, finding->log_line);
    return json_pack("{s:{s:{s:i, s:i}, s:{s:i, s:i}}, s:i, s:s, s:o, s:o, s:o*}", "range", "start", "line", spot.line,
                     "character", spot.start, "end", "line", spot.line, "character", spot.end, "severity", severity,
                     "source", "portent", "message", pt_json_text(message), "code", pt_json_text(code),
                     "codeDescription", finding->url ? json_pack("{s:s}", "href", finding->url) : NULL);
}

json_t *pt_diagnostics_new(const GPtrArray *findings, GHashTable *documents, const PtWorkspace *workspace)
{
    json_t *by_uri = json_object();
    for (guint i = 0; i < findings->len; i++) {
        const PtFinding *finding = findings->pdata[i];
        if (!finding->path)
            continue;
        const PtDocument *open = g_hash_table_lookup(documents, finding->path);
        g_autoptr(GBytes) now =
            open ? g_bytes_ref(open->text) : pt_file_read_plain(finding->path, PT_MOST_SOURCE_BYTES);
        g_autofree char *uri = open ? g_strdup(open->uri) : pt_workspace_uri(workspace, finding->path);
        if (!now || !uri)
            continue;
        if (!json_object_get(by_uri, uri))
            json_object_set_new(by_uri, uri, json_array());
        json_array_append_new(json_object_get(by_uri, uri), describe(finding, now));
    }
    return by_uri;
}

char *pt_findings_title(const GPtrArray *findings)
{
    if (!findings->len)
        return NULL;
    const PtFinding *first = findings->pdata[0];
    unsigned others = 0;
    for (guint i = 1; i < findings->len; i++)
        others += ((const PtFinding *)findings->pdata[i])->leads;
    g_autofree char *headline = pt_finding_headline(first);
    g_autofree char *whole = g_strconcat("CI: ", headline, first->text ? ": " : NULL, first->text, NULL);
    GString *title = g_string_new(NULL);
    pt_text_append_safe(title, whole, -1, TITLE_WIDTH);
    if (others)
        g_string_append_printf(title, " (and %u more job%s)", others, others > 1 ? "s" : "");
    return g_string_free(title, FALSE);
}

char *pt_findings_report(const GPtrArray *findings)
{
    if (!findings->len)
        return NULL;
    GString *report = g_string_new(NULL);
    for (guint i = 0; i < findings->len; i++) {
        const PtFinding *finding = findings->pdata[i];
        if (finding->leads) {
            g_autofree char *headline = pt_finding_headline(finding);
            g_string_append_printf(report, "%s%s, in run %.*s.\n", i ? "\n" : "", headline, PT_RUN_ID_SHORT,
                                   finding->run->id);
            if (finding->url)
                g_string_append_printf(report, "%s\n", finding->url);
        }
        if (finding->text)
            g_string_append_printf(report, "%8" PRId64 " | %s\n", finding->log_line, finding->text);
    }
    return g_string_free(report, FALSE);
}
