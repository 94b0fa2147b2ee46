/* The job's own page in GitHub or Gitea Actions, which needs no token. */
#include "providers/channels/channel.h"
#include "providers/notice/findings.h"
#include "providers/notice/markdown.h"

#include <glib/gstdio.h>

enum {
    SUMMARY_BYTES = 60000,
    LARGEST_SUMMARY_FILE = 1 << 20, /* the runner drops a larger one whole */
};

bool pt_send_annotations(const PtDelivery *delivery, G_GNUC_UNUSED GError **error)
{
    pt_notice_render_annotations(delivery->notice, delivery->printed);
    return true;
}

bool pt_send_summary(const PtDelivery *delivery, GError **error)
{
    const char *path = pt_service_setting(PT_NAMES("GITHUB_STEP_SUMMARY"));
    if (!path)
        return pt_fail(error, PT_ERROR_USAGE, "GITHUB_STEP_SUMMARY is not set");
    g_autoptr(GString) text = g_string_new("\n");
    pt_notice_render_markdown(delivery->notice, PT_MARKDOWN_FOLDED, SUMMARY_BYTES, text);
    GStatBuf status;
    if (g_stat(path, &status) == 0 && (size_t)status.st_size + text->len > LARGEST_SUMMARY_FILE)
        return pt_fail(error, PT_ERROR_LIMIT, "the step's summary has no room left");

    FILE *file = fopen(path, "ae");
    bool written = file && fputs(text->str, file) >= 0;
    return (file && fclose(file) == 0 && written) || pt_fail_errno(error, "cannot write %s", path);
}
