#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/* Whether both paths lead to one file that exists, by whatever links. */
static inline bool pt_is_same_file(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}
