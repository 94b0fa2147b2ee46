/* Radix sorting, which takes a tenth of qsort's time on the columns and scores that learners sort. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* An integer that orders as the float does. Both zeros give one key; NaN must be dealt with before. */
static inline uint32_t pt_float_key(float value)
{
    uint32_t bits;
    value += 0.0F;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}

static inline float pt_key_float(uint32_t key)
{
    uint32_t bits = key >> 31 ? key & 0x7fffffffU : ~key;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A key, and any 32 bits to carry along with it. */
typedef struct {
    uint32_t key, payload;
} PtKeyed;

/* Ascending and stable. */
void pt_sort_keyed(PtKeyed *items, size_t count);
