/* All unit tests link into one GLib test program; pytest runs each in a process of its own. */
#pragma once

#include <glib.h>

/* Defines the test /FILE/name. */
#define PT_TEST(name)                                                                                                  \
    static void test_##name(void);                                                                                     \
    __attribute__((constructor)) static void register_##name(void)                                                     \
    {                                                                                                                  \
        pt_test_register(__FILE__, #name, test_##name);                                                                \
    }                                                                                                                  \
    static void test_##name(void)

void pt_test_register(const char *file, const char *name, GTestFunc test);

/* The path of `name` in a folder that is empty when the test starts and removed when it ends. Lent. */
const char *pt_test_path(const char *name);

/* The store of a test that holds on both databases: $TEST_DATABASE_URL, else a file in that folder. Lent. */
const char *pt_test_store(void);

/* Writes that file, NUL-terminated if `length` is -1, and lends its path. */
const char *pt_test_write(const char *name, const char *contents, gssize length);

/* Lends the path of `name` under tests/data. */
const char *pt_test_data(const char *name);
