/* Keeps text in a CSV file from running as a spreadsheet formula. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether the writer puts an apostrophe before `text`. Text that already has some gets one more, so that the reader
 * can always take exactly one off. */
bool pt_formula_needs_guard(const char *text, size_t length);

/* A spreadsheet that expects semicolons or tabs ignores a comma file's quotes, and starts a cell after each of those
 * and each line break. Gives the length of the first such part of `text`, with the mark that ends it. */
size_t pt_formula_part_length(const char *text, size_t length);

/* Whether a later part gets an apostrophe too. Only one that could call something does, which spares lists in prose. */
bool pt_formula_part_needs_guard(const char *part, size_t length);

/* Takes the writer's apostrophes out of the later parts, in place. Returns the new length. */
size_t pt_formula_unguard_parts(char *text, size_t length);
