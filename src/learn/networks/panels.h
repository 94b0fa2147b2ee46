/* A matrix packed for multiplying by one row after another, which takes as long as fetching the matrix does. So it
 * keeps only the upper half of each weight (bfloat16), and lies in the order in which it is read. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Rounds weights to what packing keeps. */
void pt_panels_round(float *weights, size_t count);

/* The floats of room that a packed matrix takes. */
size_t pt_panels_size(size_t n_in, size_t n_out);

/* `weights` is n_out x n_in, and `panels` starts as zeros. */
void pt_panels_pack(float *panels, const float *weights, size_t n_in, size_t n_out);

/* out += weights x in. */
void pt_panels_add_product(float *out, const float *in, size_t n_in, const float *panels, size_t n_out);
