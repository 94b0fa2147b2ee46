#include "logs/cause/render.h"

#include "base/text.h"

#include <inttypes.h>

enum {
    HEADLINE_WIDTH = 200,
    LINE_WIDTH = 200,
    SHOWN_AT_START = 6,
    SHOWN_AROUND_KEY = 4,
    SHOWN_AT_END = 4
};

/* Below this share the verdict is worded as a guess. */
#define LIKELY 0.35
/* A later cause with less than this share of belief is left to the whole listing. */
#define WORTH_A_LINE 0.05

static void append_line(GString *out, const PtShownLine *line, char mark, int digits, bool whole)
{
    g_string_append_printf(out, "  %c %*" PRIu64 " |%s", mark, digits, line->number, *line->text ? " " : "");
    g_autoptr(GString) text = g_string_new(line->text);
    g_string_replace(text, "\t", "    ", 0);
    pt_text_append_safe(out, text->str, -1, whole ? 0 : LINE_WIDTH);
    g_string_append_c(out, '\n');
}

static int count_digits(uint64_t number)
{
    return g_snprintf(NULL, 0, "%" PRIu64, number);
}

static bool is_shown(const PtCause *cause, size_t index)
{
    uint64_t number = cause->lines[index].number;
    uint64_t from_key = MAX(number, cause->line) - MIN(number, cause->line);
    return cause->line_count <= 2 * (SHOWN_AT_START + SHOWN_AROUND_KEY + SHOWN_AT_END) || index < SHOWN_AT_START ||
           index + SHOWN_AT_END >= cause->line_count || from_key <= SHOWN_AROUND_KEY;
}

static void append_context(GString *out, const PtCause *cause, bool whole)
{
    int digits = count_digits(cause->lines[cause->line_count - 1].number);
    size_t hidden = 0;
    for (size_t i = 0; i < cause->line_count; i++) {
        if (!whole && !is_shown(cause, i)) {
            hidden++;
            continue;
        }
        if (hidden)
            g_string_append_printf(out, "    %*s | … %zu more line%s\n", digits, "", hidden, hidden == 1 ? "" : "s");
        hidden = 0;
        append_line(out, &cause->lines[i], cause->lines[i].number == cause->line ? '>' : ' ', digits, whole);
    }
}

static void append_headline(GString *out, const char *title, const PtCause *cause)
{
    g_string_append_printf(out, "%s, line %" PRIu64 ": ", title, cause->line);
    pt_text_append_safe(out, cause->text, -1, HEADLINE_WIDTH);
    g_string_append_c(out, '\n');
}

static void append_details(GString *out, const PtCause *cause, bool whole)
{
    if (cause->source_file) {
        g_string_append(out, "  Where: ");
        pt_text_append_safe(out, cause->source_file, -1, HEADLINE_WIDTH);
        g_string_append_printf(out, ":%u\n", cause->source_line);
    }
    g_autofree char *reasons = g_strjoinv("; ", cause->reasons);
    g_string_append_printf(out, "  Why: %s\n", reasons);
    append_context(out, cause, whole);
}

static void append_nothing(GString *out, const PtCauses *causes)
{
    if (!causes->ending_count) {
        g_string_append(out, "Nothing stands out: the log is empty.\n");
        return;
    }
    g_string_append_printf(out, "Nothing stands out%s. The log ends with:\n",
                           causes->compared ? " against passing runs" : "");
    for (size_t i = 0; i < causes->ending_count; i++)
        append_line(out, &causes->ending[i], ' ', count_digits(causes->lines), false);
}

void pt_causes_render(const PtCauses *causes, bool whole, GString *out)
{
    if (!causes->count)
        append_nothing(out, causes);
    for (size_t i = 0; i < causes->count; i++) {
        const PtCause *cause = &causes->items[i];
        if (i && !whole && cause->confidence < WORTH_A_LINE)
            continue;
        if (i && whole)
            g_string_append_c(out, '\n');
        append_headline(out, i ? "Also" : cause->confidence >= LIKELY ? "Likely cause" : "Possible cause", cause);
        if (!i || whole)
            append_details(out, cause, whole);
    }
    if (causes->unfinished)
        g_string_append(out, "The log stops in the middle of a line, so its end may be missing.\n");
}
