/* A progress bar on standard error. Work that ends within a moment shows nothing; a log gets a few plain lines. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <stdio.h>

typedef struct PtProgress PtProgress;

/* `total` is 0 where it is not known. */
PtProgress *pt_progress_new(const char *label, uint64_t total);
/* The same on any stream, first shown after `delay` seconds. */
PtProgress *pt_progress_new_full(const char *label, uint64_t total, FILE *file, double delay);
/* Thread-safe, and does nothing for NULL. It reads the clock: call it per file or per thousand rows. */
void pt_progress_add(PtProgress *progress, uint64_t done);
/* Erases the bar. */
void pt_progress_free(PtProgress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtProgress, pt_progress_free)
