/* The parts of a test's name, in any runner's spelling. */
#pragma once

#include "base/slice.h"

/* The length of the part of `name` that names its function: all but "[1-2]", "(x: 1)" or a subtest's "/case". */
size_t pt_test_function_length(const char *name, size_t length);

/* Appends the file that `name` points to: its path if it holds one ("a/b.py::test"), else its class as a path
 * ("a.B::test" gives "a/B"), else nothing. */
void pt_test_append_file(GString *out, const char *name, size_t length);

/* The ".py" of "a/b.py::test" or "b.py"; NULLs if the name does not start with a source file. */
PtSlice pt_test_extension(const char *name, size_t length);
