#pragma once

#include <stddef.h>

/* Zeroed memory, to be freed with g_free, in huge pages where the system has them. For megabytes that are all touched:
 * they cost far less to fill for the first time, and to read at random. */
void *pt_large_new(size_t count, size_t item_size);
