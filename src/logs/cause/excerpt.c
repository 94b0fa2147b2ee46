/* Lines are copied into fixed pages. The newest pages form the tail. A page that leaves the tail is kept if there is
 * room or if it, or a page beside it, is more suspicious than the dullest kept page. */
#include "logs/cause/excerpt.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum {
    PAGE_LINES = 64,
    PAGE_BYTES = 8192,
    TAIL_PAGES = 128,
    KEPT_PAGES = 384,
    CACHE_LINE_BYTES = 64
};
G_STATIC_ASSERT(PT_LINE_MAX_BYTES <= PAGE_BYTES);

/* What a page loses for being only the context of a suspicious line. */
#define NEIGHBOUR_DISCOUNT 0.01f
#define NO_SUSPICION (-1000.0f)

typedef struct {
    uint64_t signature;
    uint32_t lane;
    uint16_t start, length, flags, words, claims;
} Entry;

typedef struct {
    uint64_t first_number;
    uint32_t count, used;
    float suspicion; /* of its own lines; NAN until needed */
    Entry entries[PAGE_LINES];
    char text[PAGE_BYTES];
} Page;

struct PtExcerpt {
    PtSuspicionFunc suspicion;
    void *context;
    Page *tail[TAIL_PAGES]; /* a ring */
    size_t opened;          /* pages ever opened */
    Page *newest;
    Page *kept[KEPT_PAGES];
    float worth[KEPT_PAGES];
    size_t kept_count, dullest;
    bool rated;           /* `worth` is filled in */
    float last_suspicion; /* of the page that last left the tail */
};

PtExcerpt *pt_excerpt_new(PtSuspicionFunc suspicion, void *context)
{
    PtExcerpt *excerpt = g_new0(PtExcerpt, 1);
    excerpt->suspicion = suspicion;
    excerpt->context = context;
    return excerpt;
}

void pt_excerpt_free(PtExcerpt *excerpt)
{
    if (!excerpt)
        return;
    for (size_t i = 0; i < TAIL_PAGES; i++)
        g_free(excerpt->tail[i]);
    for (size_t i = 0; i < excerpt->kept_count; i++)
        g_free(excerpt->kept[i]);
    g_free(excerpt);
}

static PtLine page_line(const Page *page, size_t index)
{
    const Entry *entry = &page->entries[index];
    return (PtLine){.number = page->first_number + index,
                    .signature = entry->signature,
                    .time_us = PT_LINE_NO_TIME,
                    .text = page->text + entry->start,
                    .text_length = entry->length,
                    .lane = entry->lane,
                    .flags = entry->flags,
                    .words = entry->words,
                    .claims = entry->claims};
}

static float page_suspicion(PtExcerpt *excerpt, Page *page)
{
    if (!isnan(page->suspicion))
        return page->suspicion;
    page->suspicion = NO_SUSPICION;
    for (size_t i = 0; i < page->count; i++) {
        const Entry *entry = &page->entries[i];
        if (!(entry->claims & ~PT_WORD_WARNING) && !(entry->flags & (PT_LINE_RED | PT_LINE_CI_ERROR | PT_LINE_VERDICT)))
            continue;
        PtLine line = page_line(page, i);
        float suspicion = excerpt->suspicion(&line, excerpt->context);
        page->suspicion = MAX(page->suspicion, suspicion);
    }
    return page->suspicion;
}

/* Pages must come here in log order. */
static float page_worth(PtExcerpt *excerpt, Page *page, Page *next)
{
    float before = excerpt->last_suspicion;
    float own = page_suspicion(excerpt, page);
    float after = page_suspicion(excerpt, next);
    excerpt->last_suspicion = own;
    return MAX(own, MAX(before, after) - NEIGHBOUR_DISCOUNT);
}

static void find_dullest(PtExcerpt *excerpt)
{
    excerpt->dullest = 0;
    for (size_t i = 1; i < KEPT_PAGES; i++)
        if (excerpt->worth[i] <= excerpt->worth[excerpt->dullest])
            excerpt->dullest = i;
}

/* Takes `page` from the tail, and returns a page that is no longer wanted, or NULL. */
static Page *retire(PtExcerpt *excerpt, Page *page, Page *next)
{
    if (excerpt->kept_count < KEPT_PAGES) {
        excerpt->kept[excerpt->kept_count++] = page;
        return NULL;
    }
    if (!excerpt->rated) {
        excerpt->last_suspicion = NO_SUSPICION;
        for (size_t i = 0; i < KEPT_PAGES; i++)
            excerpt->worth[i] = page_worth(excerpt, excerpt->kept[i], i + 1 < KEPT_PAGES ? excerpt->kept[i + 1] : page);
        find_dullest(excerpt);
        excerpt->rated = true;
    }
    float worth = page_worth(excerpt, page, next);
    if (worth <= excerpt->worth[excerpt->dullest])
        return page;
    Page *dropped = excerpt->kept[excerpt->dullest];
    excerpt->kept[excerpt->dullest] = page;
    excerpt->worth[excerpt->dullest] = worth;
    find_dullest(excerpt);
    return dropped;
}

/* The ring is larger than the cache, and its oldest page is read and then written anew. */
static void prefetch_page(const Page *page)
{
    for (size_t at = 0; page && at < offsetof(Page, text); at += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)page + at);
}

static Page *open_page(PtExcerpt *excerpt, uint64_t first_number)
{
    size_t slot = excerpt->opened++ % TAIL_PAGES;
    Page *page = excerpt->tail[slot];
    prefetch_page(excerpt->tail[(slot + 2) % TAIL_PAGES]);
    if (page)
        page = retire(excerpt, page, excerpt->tail[(slot + 1) % TAIL_PAGES]);
    if (!page)
        page = g_new(Page, 1);
    page->first_number = first_number;
    page->count = page->used = 0;
    page->suspicion = NAN;
    excerpt->tail[slot] = excerpt->newest = page;
    return page;
}

void pt_excerpt_add(PtExcerpt *excerpt, const PtLine *lines, size_t count)
{
    Page *page = excerpt->newest;
    for (const PtLine *line = lines; line < lines + count; line++) {
        if (!page || page->count == PAGE_LINES || page->used + line->text_length > PAGE_BYTES ||
            line->number != page->first_number + page->count)
            page = open_page(excerpt, line->number);
        page->entries[page->count++] = (Entry){.signature = line->signature,
                                               .lane = line->lane,
                                               .start = (uint16_t)page->used,
                                               .length = (uint16_t)line->text_length,
                                               .flags = line->flags,
                                               .words = line->words,
                                               .claims = line->claims};
        if (line->text_length)
            memcpy(page->text + page->used, line->text, line->text_length);
        page->used += line->text_length;
    }
}

static int compare_pages(const void *left, const void *right)
{
    const Page *a = *(const Page *const *)left;
    const Page *b = *(const Page *const *)right;
    return (a->first_number > b->first_number) - (a->first_number < b->first_number);
}

GArray *pt_excerpt_lines(const PtExcerpt *excerpt)
{
    g_autoptr(GPtrArray) pages = g_ptr_array_new();
    for (size_t i = 0; i < excerpt->kept_count; i++)
        g_ptr_array_add(pages, excerpt->kept[i]);
    for (size_t i = 0; i < TAIL_PAGES && excerpt->tail[i]; i++)
        g_ptr_array_add(pages, excerpt->tail[i]);
    g_ptr_array_sort(pages, compare_pages);

    GArray *lines = g_array_sized_new(FALSE, FALSE, sizeof(PtLine), pages->len * PAGE_LINES);
    for (guint p = 0; p < pages->len; p++) {
        const Page *page = pages->pdata[p];
        for (size_t i = 0; i < page->count; i++) {
            PtLine line = page_line(page, i);
            g_array_append_val(lines, line);
        }
    }
    return lines;
}
