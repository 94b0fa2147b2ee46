/* For tests of the store itself. */
#pragma once

#include "harness.h"
#include "store/store.h"

static inline PtStore *pt_test_open_store(void)
{
    g_autoptr(GError) error = NULL;
    PtStore *store = pt_store_open(pt_test_store(), PT_STORE_CREATE, &error);
    g_assert_no_error(error);
    return store;
}

static inline bool pt_test_add_row(PtStore *store, const char *pattern, GError **error)
{
    return pt_store_execute(store, "INSERT INTO mutes VALUES ('p', '', ?1, 0)", PT_VALUES(PT_TEXT(pattern)), error);
}

static inline int64_t pt_test_count_rows(PtStore *store)
{
    int64_t count = -1;
    g_assert_true(pt_store_select_int(store, "SELECT count(*) FROM mutes", NULL, &count, NULL));
    return count;
}
