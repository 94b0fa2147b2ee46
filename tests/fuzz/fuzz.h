/* A fuzz target gives any bytes to one parser, uses what it accepts, and aborts if a property does not hold. libFuzzer
 * drives the targets through libfuzzer.c, and the tests through mutate.c. */
#pragma once

#include "base/bytes.h"
#include "base/slice.h"

#include <glib.h>

typedef struct {
    const char *name;
    void (*run)(GBytes *input);
    /* Adds good inputs that only code can write, as GBytes. Text seeds and past faults are files in seeds/NAME. */
    void (*sow)(GPtrArray *seeds);
    const char *words; /* the format's own, joined by '|' */
    unsigned trials;   /* mutations in the tests */
} PtFuzzTarget;

#define PT_FUZZ(target, ...)                                                                                           \
    __attribute__((constructor)) static void register_##target(void)                                                   \
    {                                                                                                                  \
        static const PtFuzzTarget entry = {.name = #target, __VA_ARGS__};                                              \
        pt_fuzz_register(&entry);                                                                                      \
    }

/* Parts the messages of an input that holds several. */
#define PT_FUZZ_BREAK "\n~~~\n"

/* Words for a binary format: the largest float, and two that are not numbers. */
#define PT_FUZZ_FLOATS "\xff\xff\x7f\x7f|\xff\xff\xff\x7f|\xff\xff\xff\xff"

void pt_fuzz_register(const PtFuzzTarget *target);

/* The target of that name, in a process that is set up for it. Without one it lists the names and exits. */
const PtFuzzTarget *pt_fuzz_start(const char *name);

/* All of its seeds, as GBytes. */
GPtrArray *pt_fuzz_seeds(const PtFuzzTarget *target);

/* A path in the folder that is removed when the process ends. Lent. */
const char *pt_fuzz_path(const char *name);

/* Writes that file and lends its path. */
const char *pt_fuzz_write(const char *name, GBytes *contents);

PtSlice pt_fuzz_slice(GBytes *input);

/* Takes what precedes `separator`, or all the rest, as a new string. */
char *pt_fuzz_take(PtSlice *rest, const char *separator);

/* The same up to PT_FUZZ_BREAK, in a block of its own size, so that ASan sees a read past its end. */
GBytes *pt_fuzz_take_message(PtSlice *rest);

/* Takes the next few bytes. The cuts depend only on the text. */
PtSlice pt_fuzz_take_piece(PtSlice *rest);

/* A PtByteSink that appends to a GString. */
void pt_fuzz_collect(const char *bytes, size_t size, void *string);

/* A refusal must say why. */
void pt_fuzz_check_refusal(bool accepted, const GError *error);

/* A model file with its checksum. */
GBytes *pt_fuzz_seal_model(GBytes *body);

/* These take their argument over, and give a model file without its checksum, or what a zstd frame holds. */
GBytes *pt_fuzz_unseal_model(GBytes *file);
GBytes *pt_fuzz_unpack(GBytes *frame);

/* One zstd frame. */
GBytes *pt_fuzz_pack(GBytes *plain);
