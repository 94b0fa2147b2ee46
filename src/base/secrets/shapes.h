/* Secrets that give themselves away by their form or by the text before them. Nothing here looks
 * beyond one line, and every function returns an empty slice where there is no secret. */
#pragma once

#include "base/literals.h"
#include "base/slice.h"

/* Adds the strings that announce a secret, with tags from `first_tag` on. */
void pt_shapes_add(PtLiterals *literals, unsigned first_tag);

/* The secret that `match`, a part of `text`, announces. `shape` is its tag less `first_tag`. */
PtSlice pt_shape_secret(unsigned shape, PtSlice text, PtSlice match);

/* The password or token of a URL whose user part ends at `at_sign`. */
PtSlice pt_url_secret(PtSlice text, const char *at_sign);

/* Takes a run of the bytes that base64 uses. */
PtSlice pt_slice_take_base64(PtSlice *text);
