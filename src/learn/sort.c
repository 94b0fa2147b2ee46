#include "learn/sort.h"

#include <glib.h>

enum {
    SHORT_LIST = 96
};

static void insertion_sort(PtKeyed *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        PtKeyed item = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

void pt_sort_keyed(PtKeyed *items, size_t count)
{
    if (count < SHORT_LIST) {
        insertion_sort(items, count);
        return;
    }
    size_t starts[4][256] = {0};
    for (size_t i = 0; i < count; i++)
        for (unsigned digit = 0; digit < 4; digit++)
            starts[digit][(items[i].key >> (8 * digit)) & 255]++;

    g_autofree PtKeyed *spare = g_new(PtKeyed, count);
    PtKeyed *from = items, *to = spare;
    for (unsigned digit = 0; digit < 4; digit++) {
        size_t *start = starts[digit];
        if (start[(from[0].key >> (8 * digit)) & 255] == count)
            continue;
        for (size_t byte = 0, total = 0; byte < 256; byte++) {
            size_t size = start[byte];
            start[byte] = total;
            total += size;
        }
        for (size_t i = 0; i < count; i++)
            to[start[(from[i].key >> (8 * digit)) & 255]++] = from[i];
        PtKeyed *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
}
