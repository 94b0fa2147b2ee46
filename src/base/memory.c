#include "base/memory.h"

#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>

#define HUGE_PAGE_BYTES ((size_t)2 << 20)

void *pt_large_new(size_t count, size_t item_size)
{
    char *memory = g_malloc0_n(count, item_size);
    size_t size = count * item_size, lead = -(uintptr_t)memory % HUGE_PAGE_BYTES;
    if (size >= lead + HUGE_PAGE_BYTES)
        madvise(memory + lead, (size - lead) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    return memory;
}
