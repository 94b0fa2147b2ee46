/* A notice as Markdown: the verdict first, the evidence below. Others' text stands only in code, where nothing is a
 * mention, a link or a quick action, and never at the start of a line. */
#pragma once

#include "providers/notice/notice.h"

typedef enum {
    PT_MARKDOWN_FOLDED, /* for pages that know <details> */
    PT_MARKDOWN_CHAT,   /* for Mattermost and Gerrit, which do not, and which find mentions in code too */
} PtMarkdownStyle;

/* Appends at most `room` bytes, which must be 3,000 or more. The first line is the verdict. */
void pt_notice_render_markdown(const PtNotice *notice, PtMarkdownStyle style, size_t room, GString *out);
