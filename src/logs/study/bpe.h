/* Byte-pair encoding as tiktoken does it: a table of byte strings and their ranks, applied to each piece of a text. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

#define PT_MAX_RANKS (1U << 18)

typedef struct PtBpe PtBpe;

/* Reads lines of "BASE64 RANK". */
PtBpe *pt_bpe_read(const char *path, GError **error);
/* The 256 single bytes, ranked by value. */
PtBpe *pt_bpe_new_bytes(void);
/* Learns a table of up to `ranks`, from 256 to PT_MAX_RANKS, from lines of text. */
PtBpe *pt_bpe_train(const char *text, size_t length, uint32_t ranks);
PtBpe *pt_bpe_ref(PtBpe *bpe);
void pt_bpe_unref(PtBpe *bpe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtBpe, pt_bpe_unref)

/* Returns the rank that these bytes now have: `rank`, unless they had one. */
uint32_t pt_bpe_add(PtBpe *bpe, const char *bytes, size_t length, uint32_t rank);

/* The length of the first piece of a text that is not empty, by the pattern of cl100k_base. */
size_t pt_bpe_piece(const char *text, size_t length);

/* Writes at most `length` ranks and returns their number. Thread-safe. */
size_t pt_bpe_encode(const PtBpe *bpe, const char *text, size_t length, uint32_t *ranks);

void pt_bpe_save(const PtBpe *bpe, GByteArray *out);
/* NULL for bad input. */
PtBpe *pt_bpe_load(PtReader *in);
