/* An entry is the line `<!-- portent:JOB STARTED STATE -->`, then the notice as Markdown. No line of a notice can start
 * like that: others' text never starts a line. */
#include "providers/channels/comment_body.h"

#include "providers/notice/markdown.h"

#include <inttypes.h>
#include <string.h>

#define ENTRY_START "\n<!-- portent:"

enum {
    COMMENT_BYTES = 65000,
    ENTRY_BYTES = 6000,
};

typedef struct {
    uint64_t job;
    int64_t started_at;
    PtNoticeState state;
    char *text; /* without white space at its ends */
} Entry;

struct PtCommentBody {
    GArray *entries;
};

static void clear_entry(void *entry)
{
    g_free(((Entry *)entry)->text);
}

PtCommentBody *pt_comment_body_new(void)
{
    PtCommentBody *body = g_new0(PtCommentBody, 1);
    body->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(body->entries, clear_entry);
    return body;
}

void pt_comment_body_free(PtCommentBody *body)
{
    if (body)
        g_array_unref(body->entries);
    g_free(body);
}

static Entry *find_entry(const PtCommentBody *body, uint64_t job)
{
    for (guint i = 0; i < body->entries->len; i++)
        if (g_array_index(body->entries, Entry, i).job == job)
            return &g_array_index(body->entries, Entry, i);
    return NULL;
}

/* A run that has ended may still change its outcome, but it never runs again. */
static bool is_older(const Entry *entry, const Entry *other)
{
    if (entry->started_at != other->started_at)
        return entry->started_at < other->started_at;
    return entry->state <= PT_NOTICE_WARNING && entry->state < other->state;
}

/* Takes over the entry's text. */
static void keep_later(PtCommentBody *body, Entry entry)
{
    Entry *known = find_entry(body, entry.job);
    if (!known) {
        g_array_append_val(body->entries, entry);
    } else if (is_older(&entry, known)) {
        g_free(entry.text);
    } else {
        g_free(known->text);
        *known = entry;
    }
}

void pt_comment_body_merge(PtCommentBody *body, const char *text)
{
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "\r", "", 0);
    g_auto(GStrv) parts = g_strsplit(plain->str, ENTRY_START, -1);
    for (char **part = parts + (*parts != NULL); *part; part++) {
        char *at = *part;
        Entry entry = {.job = g_ascii_strtoull(at, &at, 16)};
        entry.started_at = g_ascii_strtoll(at, &at, 10);
        guint64 state = g_ascii_strtoull(at, &at, 10);
        if (state > PT_NOTICE_FAILED || !g_str_has_prefix(at, " -->\n"))
            continue;
        entry.state = (PtNoticeState)state;
        entry.text = g_strstrip(g_strdup(at + strlen(" -->\n")));
        keep_later(body, entry);
    }
}

static bool same_first_line(const char *first, const char *second)
{
    size_t length = strcspn(first, "\n");
    return length == strcspn(second, "\n") && memcmp(first, second, length) == 0;
}

PtEntryChange pt_comment_body_add(PtCommentBody *body, const PtNotice *notice)
{
    Entry entry = {notice->job_key, notice->started_at, notice->state, NULL};
    const Entry *known = find_entry(body, entry.job);
    if (known ? is_older(&entry, known) : !pt_notice_is_bad(notice))
        return PT_ENTRY_NOT_NEEDED;

    GString *text = g_string_new(NULL);
    pt_notice_render_markdown(notice, PT_MARKDOWN_FOLDED, ENTRY_BYTES, text);
    entry.text = g_strstrip(g_string_free(text, FALSE));
    bool same = known && same_first_line(known->text, entry.text);
    keep_later(body, entry);
    return same ? PT_ENTRY_SAME_VERDICT : PT_ENTRY_NEW_VERDICT;
}

static int compare_entries(const void *a, const void *b)
{
    static const int places[] = {[PT_NOTICE_FAILED] = 0,
                                 [PT_NOTICE_WARNING] = 1,
                                 [PT_NOTICE_RUNNING] = 2,
                                 [PT_NOTICE_CANCELLED] = 3,
                                 [PT_NOTICE_PASSED] = 4};
    const Entry *first = a, *second = b;
    if (first->state != second->state)
        return places[first->state] - places[second->state];
    return strcmp(first->text, second->text);
}

static void append_entry(GString *out, const Entry *entry, size_t length)
{
    g_string_append_printf(out, ENTRY_START "%" PRIx64 " %" PRId64 " %d -->\n%.*s\n", entry->job, entry->started_at,
                           entry->state, (int)length, entry->text);
}

char *pt_comment_body_render(const PtCommentBody *body)
{
    guint count = body->entries->len;
    g_array_sort(body->entries, compare_entries);
    const Entry *entries = (const Entry *)body->entries->data;

    /* Every verdict's line gets room first; then entries are whole for as long as the rest allows. */
    g_autoptr(GString) verdicts = g_string_new(PT_COMMENT_MARKER);
    guint shown = 0;
    size_t used = verdicts->len;
    for (; shown < count; shown++, used = verdicts->len) {
        append_entry(verdicts, &entries[shown], strcspn(entries[shown].text, "\n"));
        if (verdicts->len > COMMENT_BYTES)
            break;
    }

    GString *out = g_string_new(PT_COMMENT_MARKER);
    for (guint i = 0; i < shown; i++) {
        size_t whole = strlen(entries[i].text), brief = strcspn(entries[i].text, "\n");
        bool fits = used + whole - brief <= COMMENT_BYTES;
        used += fits ? whole - brief : 0;
        append_entry(out, &entries[i], fits ? whole : brief);
    }
    return g_strchomp(g_string_free(out, FALSE));
}
