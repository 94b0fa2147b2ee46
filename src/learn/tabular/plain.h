/* The forms in which texts that a person reads as the same are equal. */
#pragma once

#include <stdbool.h>

/* Reads a bare number with either decimal mark. */
bool pt_value_number(const char *text, double *number);

/* Of one name or number, whatever its letter case, spacing or closing full stop. Owned by the caller. */
char *pt_value_key(const char *text);

/* Of free text. The featurizer takes every byte past ASCII for a small letter, so this lowers and composes such
 * letters, turns other spaces and punctuation into plain spaces, and drops colour codes. Lends `text` itself if that
 * changes nothing; otherwise a copy, which it also leaves in `*copy` for the caller to free. Takes NULL too. */
const char *pt_plain_prose(const char *text, char **copy);
