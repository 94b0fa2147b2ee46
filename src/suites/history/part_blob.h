/* A part of a stored build as bytes. */
#pragma once

#include "suites/history/build.h"

/* With `troubles_only`: the failed and flaky results and no changed files, or NULL if there are none. */
GBytes *pt_part_encode(const PtBuild *build, bool troubles_only);

/* Appends the part's results and changed files to `build`. False if the bytes are damaged. */
bool pt_part_decode(const void *data, size_t size, PtBuild *build);
