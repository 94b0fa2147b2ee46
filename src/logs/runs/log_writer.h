/* Stores one step's log as zstd chunks, in bounded memory. A thread compresses and writes them; a log of less than
 * one chunk never starts it. */
#pragma once

#include "logs/runs/run.h"

#define PT_LOG_CHUNK_BYTES (1 << 20)

typedef struct PtLogWriter PtLogWriter;

/* Text past `limit` bytes in the whole run is left out, but for the step's tail. `store` and `run` are borrowed. */
PtLogWriter *pt_log_writer_new(PtStore *store, const PtRun *run, int step, int64_t limit);
void pt_log_writer_write(PtLogWriter *writer, const void *bytes, size_t size);
void pt_log_writer_flush(PtLogWriter *writer);

/* Flushes, and waits until that is stored. */
void pt_log_writer_settle(PtLogWriter *writer);

/* Compresses what is left, without writing. Returns the first failure of any earlier write. */
bool pt_log_writer_end(PtLogWriter *writer, GError **error);

/* After pt_log_writer_end: writes the last chunks and the step's totals, in the caller's transaction if it has one. */
bool pt_log_writer_commit(PtLogWriter *writer, GError **error);

void pt_log_writer_free(PtLogWriter *writer);

/* Before any text: it then stores nothing once another record has displaced its step. */
void pt_log_writer_make_provisional(PtLogWriter *writer);
