#include "app/run_file/run_file.h"

#include "app/causes_json.h"
#include "app/dashboard/run_page.h"
#include "app/run_file/log_pack.h"
#include "app/run_file/modules.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/page/page.h"

/* What web/run/run_page.js reads, for a log that belongs to no stored run. */
static json_t *describe_log(const PtExplainRequest *request, const PtExplanation *explanation)
{
    const PtCauses *causes = explanation->causes;
    const PtPrecedents *precedents = explanation->precedents;
    const char *path = strcmp(request->path, "-") == 0 ? "Standard input" : request->path;
    g_autofree char *name = request->log ? g_strdup(path) : g_path_get_basename(path);
    const char *reason = causes->withheld ? "The log shows no sign that the job failed."
                         : causes->count  ? NULL
                                          : "No line stands out as a cause.";
    return json_pack("{s{so ss} s{ss ss?} s[] s{s[] s[] s[]} s[] s[] s[] sI so}", "run", "job", pt_json_text(name),
                     "outcome", pt_outcome_name(request->failed ? PT_OUTCOME_FAIL : PT_OUTCOME_UNKNOWN), "verdict",
                     "headline", "", "reason", reason, "steps", "curve", "line", "seconds", "probability",
                     "warning_lines", "failed_tests", "known_defects", "earlier_failures",
                     (json_int_t)(precedents ? precedents->total : 0), "earlier_runs",
                     precedents ? pt_precedents_to_json(precedents) : json_array());
}

static char *policy_hash(const char *text)
{
    guint8 digest[32];
    gsize size = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

/* `summary` is what a reader sees where scripts are forbidden, as in Jenkins' artifacts. */
static char *render_top(const json_t *page, const char *summary)
{
    g_autofree char *script = pt_modules_join("web/single_file.js");
    g_autofree char *style =
        g_strconcat(pt_embedded_find("web/style/theme.css")->start, pt_embedded_find("web/style/widgets.css")->start,
                    pt_embedded_find("web/style/run.css")->start, NULL);
    g_autofree char *script_hash = policy_hash(script), *style_hash = policy_hash(style);
    g_autofree char *escaped = g_markup_escape_text(summary, -1);
    g_autofree char *json = json_dumps(page, JSON_COMPACT);
    g_autoptr(GString) data = g_string_new(json);
    g_string_replace(data, "<", "\\u003c", 0);
    return g_strdup_printf(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; script-src 'sha256-%s'; "
        "style-src 'sha256-%s'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; "
        "trusted-types 'none'\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Portent</title>\n"
        "<style>%s</style>\n<script type=\"module\">%s</script>\n</head>\n<body>\n"
        "<pre>%s\nThe whole log shows where this page may run its script.</pre>\n"
        "<script id=\"page\" type=\"application/json\" data-block-size=\"%d\">%s</script>\n",
        script_hash, style_hash, style, script, escaped, PT_LOG_PACK_LINES, data->str);
}

PtExplanation *pt_explain_to_file(PtStore *store, const PtExplainRequest *request, const char *path, GError **error)
{
    g_autoptr(PtLogPack) pack = pt_log_pack_new();
    PtExplainRequest packing = *request;
    packing.also = pt_log_pack_feed;
    packing.also_context = pack;
    g_autoptr(PtExplanation) explanation = pt_explain(store, &packing, error);
    if (!explanation)
        return NULL;
    const PtRun *run = explanation->run;
    g_autoptr(json_t) page = run ? pt_run_page_load(store, run, error) : describe_log(request, explanation);
    if (!page)
        return NULL;
    int64_t lines = run ? run->lines : 0;
    GString *html = pt_log_pack_finish(pack, &lines);
    json_object_set_new(json_object_get(page, "run"), "lines", json_integer(lines));
    json_object_set_new(page, "causes", pt_causes_to_json(explanation->causes));

    g_autoptr(GString) summary = g_string_new(NULL);
    pt_explanation_render(explanation, true, summary);
    g_autofree char *top = render_top(page, summary->str);
    g_string_prepend(html, top);
    g_string_append(html, "</body>\n</html>\n");
    return pt_file_write(path, html->str, html->len, error) ? g_steal_pointer(&explanation) : NULL;
}
