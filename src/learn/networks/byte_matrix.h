/* A matrix of 8-bit weights, for multiplying by one LSTM output after another. Such a product takes as long as fetching
 * the matrix does. It is done in integers, so every processor gives the same result. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Rounds each of `n_out` rows to what packing keeps: -127 to 127 times a power of two. */
void pt_byte_matrix_round(float *weights, size_t n_in, size_t n_out);

/* The floats of room that a packed matrix takes. */
size_t pt_byte_matrix_size(size_t n_in, size_t n_out);

typedef struct {
    float *room; /* aligned as by pt_floats_new */
    size_t n_in, n_out;
    bool interleaved; /* laid out for AVX-512 VNNI */
} PtByteMatrix;

/* In the layout that is fastest here. */
PtByteMatrix pt_byte_matrix(float *room, size_t n_in, size_t n_out);

/* `weights` is n_out x n_in, and the room starts as zeros. */
void pt_byte_matrix_pack(PtByteMatrix matrix, const float *weights);

/* out = start + matrix x in, where `in` lies between -1 and 1 and is rounded to 16 bits. Reversing every other call
 * starts it on what is still in the cache, and changes no result. */
void pt_byte_matrix_multiply(PtByteMatrix matrix, const float *in, const float *start, float *out, bool reversed);
