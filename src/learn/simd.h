/* Marks a function of plain loops that is compiled once per vector width and picked at run time. The results are the
 * same at each width, as the compiler may not reorder or fuse arithmetic. */
#pragma once

#if defined(__x86_64__) && defined(__GNUC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define PT_VECTORIZED                                                                                                  \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), optimize("no-trapping-math")))
#else
#define PT_VECTORIZED
#endif
