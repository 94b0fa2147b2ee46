/* The state of a store, found without changing it. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct {
    char *path;     /* without any password */
    int64_t format; /* 0 if there is no store yet */
    int64_t latest_format;
    int64_t bytes;
    bool writable; /* or, with no store yet, whether one could be made */
    bool verified; /* its pages were checked; PostgreSQL sees to its own */
} PtStoreHealth;

/* Fails if the store does not open or is damaged. One of an older format keeps it. */
bool pt_store_examine(const char *path, PtStoreHealth *health, GError **error);
void pt_store_health_clear(PtStoreHealth *health);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PtStoreHealth, pt_store_health_clear)
