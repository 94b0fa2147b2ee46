/* Gives a batch of lines their word classes and signatures. */
#pragma once

#include "logs/line/line.h"

typedef struct PtSigner PtSigner;

/* For batches of up to `capacity` bytes of text. */
PtSigner *pt_signer_new(size_t capacity);
void pt_signer_free(PtSigner *signer);

/* The lines' texts lie in order in `text`, each between LFs (the first may start `text`), and two vector blocks of
 * zeros follow its `size` bytes. */
void pt_signer_sign(PtSigner *signer, const char *text, size_t size, PtLine *lines, size_t count);
