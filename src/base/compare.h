/* Orders for qsort and GLib's arrays. Each gets pointers to two elements. */
#pragma once

#include <stdint.h>
#include <string.h>

/* Negative, zero or positive, without the overflow of a subtraction. */
#define PT_COMPARE(first, second) (((first) > (second)) - ((first) < (second)))

static inline int pt_compare_texts(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

static inline int pt_compare_u32(const void *first, const void *second)
{
    return PT_COMPARE(*(const uint32_t *)first, *(const uint32_t *)second);
}

static inline int pt_compare_doubles(const void *first, const void *second)
{
    return PT_COMPARE(*(const double *)first, *(const double *)second);
}

static inline int pt_compare_floats_falling(const void *first, const void *second)
{
    return PT_COMPARE(*(const float *)second, *(const float *)first);
}
