/* Joins embedded JavaScript modules into one, for a page that can load no other file. */
#pragma once

#include <glib.h>

/* The module at `path`, such as "web/single_file.js", after all that it imports. They share one scope, so their
 * top-level names must differ, and each import is one line of the form `import {a, b} from "./file.js";`. */
char *pt_modules_join(const char *path);
