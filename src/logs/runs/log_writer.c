/* Chunks go from the caller, through a short queue, to the thread that stores them. Those past the head wait
 * uncompressed in a ring, so the middle of a huge log costs only a count of its lines. Flushes make small chunks, which
 * are joined and stored again as one, since that compresses several times better. */
#include "logs/runs/log_writer.h"

#include "base/lock.h"
#include "base/packing.h"
#include "base/text.h"
#include "logs/runs/run_rows.h"

#include <string.h>

enum {
    LONGEST_TAIL = 16 << 20,
    QUEUED_CHUNKS = 4,
    TRANSACTION_BYTES = 1 << 20, /* compressed */
};

typedef struct {
    char *text;
    size_t size;
    int64_t offset, first_line;
    bool urgent;    /* write it now */
    bool replaces;  /* the stored chunks within it */
    GBytes *packed; /* replaces `text` */
} Chunk;

struct PtLogWriter {
    PtStore *store;
    const PtRun *run;
    int step;
    bool provisional;
    int64_t head_limit, tail_limit;
    size_t chunk_size;

    Chunk *filling; /* these three belong to the caller */
    GThread *thread;
    bool unflushed;

    GMutex lock; /* guards the next four */
    GCond changed;
    GQueue queue;
    GQueue spare_texts;
    bool ending, busy;

    /* The rest belongs to the thread while it runs. */
    Chunk *joined; /* the text of the latest small chunks */
    int joined_chunks;
    int64_t joined_bytes; /* what they take compressed */
    GQueue tail, packed;
    int64_t tail_bytes, packed_bytes;
    int64_t bytes, line_ends, stored_bytes;
    bool inside_line;
    GError *error;
};

static void free_chunk(void *data)
{
    Chunk *chunk = data;
    g_free(chunk->text);
    g_clear_pointer(&chunk->packed, g_bytes_unref);
    g_free(chunk);
}

/* Buffers are used again, since fresh pages cost more than the copy into them. */
static void release_text(PtLogWriter *writer, Chunk *chunk)
{
    PT_HOLD(&writer->lock);
    g_queue_push_head(&writer->spare_texts, g_steal_pointer(&chunk->text));
}

static Chunk *new_chunk(PtLogWriter *writer)
{
    PT_HOLD(&writer->lock);
    Chunk *chunk = g_new0(Chunk, 1);
    chunk->text = writer->spare_texts.length ? g_queue_pop_head(&writer->spare_texts) : g_malloc(writer->chunk_size);
    return chunk;
}

static bool write_packed(PtLogWriter *writer, GError **error)
{
    g_autoptr(PtTransaction) transaction = pt_store_begin(writer->store, error);
    if (!transaction || (writer->provisional && !pt_run_check_provisional(writer->store, writer->run, error)))
        return false;
    for (const GList *link = writer->packed.head; link; link = link->next) {
        const Chunk *chunk = link->data;
        const PtSqlValue *values =
            PT_VALUES(PT_RUN_KEY(writer->run), PT_INT(writer->step), PT_INT(chunk->offset + (int64_t)chunk->size),
                      PT_INT(chunk->first_line), PT_INT(chunk->offset), PT_BYTES(chunk->packed));
        if ((chunk->replaces &&
             !pt_store_execute(writer->store,
                               "DELETE FROM log_chunks WHERE project = ?1 AND run_id = ?2 AND step = ?3 "
                               "AND seq <= ?4 AND seq > ?5",
                               PT_VALUES(values[0], values[1], values[2], values[3], values[5]), error)) ||
            !pt_store_execute(writer->store,
                              "INSERT INTO log_chunks (project, run_id, step, seq, first_line, byte_offset, data) "
                              "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO NOTHING",
                              values, error))
            return false;
    }
    writer->stored_bytes += writer->packed_bytes;
    writer->packed_bytes = 0;
    g_queue_clear_full(&writer->packed, free_chunk);

    const PtSqlValue *totals =
        PT_VALUES(PT_RUN_KEY(writer->run), PT_INT(writer->step), PT_INT(writer->line_ends + writer->inside_line),
                  PT_INT(writer->bytes), PT_INT(writer->stored_bytes));
    return pt_store_execute(writer->store,
                            "UPDATE run_steps SET lines = ?4, bytes = ?5, stored_bytes = ?6 "
                            "WHERE project = ?1 AND run_id = ?2 AND step = ?3",
                            totals, error) &&
           pt_store_execute(writer->store,
                            "UPDATE runs SET (lines, bytes, stored_bytes) = (SELECT sum(lines), sum(bytes), "
                            "sum(stored_bytes) FROM run_steps WHERE project = ?1 AND run_id = ?2) "
                            "WHERE project = ?1 AND id = ?2",
                            totals, error) &&
           pt_transaction_commit(transaction, error);
}

static void pack(PtLogWriter *writer, Chunk *chunk)
{
    chunk->packed = pt_pack(chunk->text, chunk->size);
    release_text(writer, chunk);
    g_queue_push_tail(&writer->packed, chunk);
    writer->packed_bytes += (int64_t)g_bytes_get_size(chunk->packed);
}

static void drop(PtLogWriter *writer, Chunk *chunk)
{
    release_text(writer, chunk);
    free_chunk(chunk);
}

static void pack_joined(PtLogWriter *writer)
{
    Chunk *joined = g_steal_pointer(&writer->joined);
    if (joined && writer->joined_chunks > 1 && !writer->error) {
        joined->replaces = true;
        writer->stored_bytes -= writer->joined_bytes;
        pack(writer, joined);
    } else if (joined) {
        drop(writer, joined);
    }
    writer->joined_chunks = 0;
    writer->joined_bytes = 0;
}

static void add_to_head(PtLogWriter *writer, Chunk *chunk)
{
    if (writer->joined && writer->joined->size + chunk->size > writer->chunk_size)
        pack_joined(writer);
    if (chunk->urgent && !writer->joined) {
        writer->joined = new_chunk(writer);
        writer->joined->offset = chunk->offset;
        writer->joined->first_line = chunk->first_line;
    }
    Chunk *joined = writer->joined;
    if (joined) {
        memcpy(joined->text + joined->size, chunk->text, chunk->size);
        joined->size += chunk->size;
    }
    pack(writer, chunk);
    if (joined) {
        writer->joined_chunks++;
        writer->joined_bytes += (int64_t)g_bytes_get_size(chunk->packed);
    }
}

/* Small chunks, from a slow job's flushes, are joined so that the ring's memory follows its bytes. */
static void add_to_tail(PtLogWriter *writer, Chunk *chunk)
{
    writer->tail_bytes += (int64_t)chunk->size;
    Chunk *last = g_queue_peek_tail(&writer->tail);
    if (last && last->size + chunk->size <= writer->chunk_size) {
        memcpy(last->text + last->size, chunk->text, chunk->size);
        last->size += chunk->size;
        drop(writer, chunk);
    } else {
        g_queue_push_tail(&writer->tail, chunk);
    }
    /* The oldest goes only once the others fill the tail, so a log within the limit stays whole. */
    for (Chunk *oldest; (oldest = g_queue_peek_head(&writer->tail)) &&
                        writer->tail_bytes - (int64_t)oldest->size >= writer->tail_limit;) {
        writer->tail_bytes -= (int64_t)oldest->size;
        drop(writer, g_queue_pop_head(&writer->tail));
    }
}

static void take_chunk(PtLogWriter *writer, Chunk *chunk)
{
    bool urgent = chunk->urgent;
    chunk->offset = writer->bytes;
    chunk->first_line = writer->line_ends + 1;
    writer->bytes += (int64_t)chunk->size;
    writer->line_ends += pt_count_line_ends(chunk->text, chunk->size);
    if (chunk->size)
        writer->inside_line = chunk->text[chunk->size - 1] != '\n';

    if (writer->error || !chunk->size)
        drop(writer, chunk);
    else if (chunk->offset < writer->head_limit)
        add_to_head(writer, chunk);
    else
        add_to_tail(writer, chunk);
    if (!writer->error && (urgent || writer->packed_bytes >= TRANSACTION_BYTES))
        write_packed(writer, &writer->error);
}

static Chunk *next_chunk(PtLogWriter *writer)
{
    PT_HOLD(&writer->lock);
    writer->busy = false;
    g_cond_signal(&writer->changed);
    while (!writer->queue.length && !writer->ending)
        g_cond_wait(&writer->changed, &writer->lock);
    writer->busy = writer->queue.length;
    g_cond_signal(&writer->changed);
    return g_queue_pop_head(&writer->queue);
}

static void *store_chunks(void *writer)
{
    for (Chunk *chunk; (chunk = next_chunk(writer));)
        take_chunk(writer, chunk);
    return NULL;
}

static void send_chunk(PtLogWriter *writer)
{
    Chunk *chunk = g_steal_pointer(&writer->filling);
    if (!writer->thread && !(writer->thread = g_thread_try_new("log-writer", store_chunks, writer, NULL))) {
        take_chunk(writer, chunk);
        return;
    }
    PT_HOLD(&writer->lock);
    while (writer->queue.length >= QUEUED_CHUNKS)
        g_cond_wait(&writer->changed, &writer->lock);
    g_queue_push_tail(&writer->queue, chunk);
    g_cond_signal(&writer->changed);
}

static void join_thread(PtLogWriter *writer)
{
    g_mutex_lock(&writer->lock);
    writer->ending = true;
    g_cond_signal(&writer->changed);
    g_mutex_unlock(&writer->lock);
    if (writer->thread)
        g_thread_join(g_steal_pointer(&writer->thread));
}

PtLogWriter *pt_log_writer_new(PtStore *store, const PtRun *run, int step, int64_t limit)
{
    PtLogWriter *writer = g_new0(PtLogWriter, 1);
    writer->store = store;
    writer->run = run;
    writer->step = step;
    writer->tail_limit = CLAMP(limit / 2, 1, LONGEST_TAIL);
    writer->head_limit = limit - writer->tail_limit - run->bytes;
    writer->chunk_size = (size_t)CLAMP(writer->tail_limit / 8, 256, PT_LOG_CHUNK_BYTES);
    g_mutex_init(&writer->lock);
    g_cond_init(&writer->changed);
    return writer;
}

void pt_log_writer_make_provisional(PtLogWriter *writer)
{
    writer->provisional = true;
}

void pt_log_writer_write(PtLogWriter *writer, const void *bytes, size_t size)
{
    for (size_t at = 0; at < size;) {
        if (!writer->filling)
            writer->filling = new_chunk(writer);
        Chunk *chunk = writer->filling;
        size_t part = MIN(size - at, writer->chunk_size - chunk->size);
        memcpy(chunk->text + chunk->size, (const char *)bytes + at, part);
        chunk->size += part;
        at += part;
        writer->unflushed = true;
        if (chunk->size == writer->chunk_size)
            send_chunk(writer);
    }
}

void pt_log_writer_flush(PtLogWriter *writer)
{
    if (!writer->unflushed)
        return;
    if (!writer->filling)
        writer->filling = new_chunk(writer);
    writer->filling->urgent = true;
    writer->unflushed = false;
    send_chunk(writer);
}

void pt_log_writer_settle(PtLogWriter *writer)
{
    pt_log_writer_flush(writer);
    PT_HOLD(&writer->lock);
    while (writer->queue.length || writer->busy)
        g_cond_wait(&writer->changed, &writer->lock);
}

bool pt_log_writer_end(PtLogWriter *writer, GError **error)
{
    join_thread(writer);
    if (writer->filling)
        take_chunk(writer, g_steal_pointer(&writer->filling));
    pack_joined(writer);
    while (!writer->error && writer->tail.length) {
        pack(writer, g_queue_pop_head(&writer->tail));
        if (!writer->error && writer->packed_bytes >= TRANSACTION_BYTES)
            write_packed(writer, &writer->error);
    }
    if (writer->error)
        g_propagate_error(error, g_error_copy(writer->error));
    return !writer->error;
}

bool pt_log_writer_commit(PtLogWriter *writer, GError **error)
{
    return write_packed(writer, error);
}

void pt_log_writer_free(PtLogWriter *writer)
{
    if (!writer)
        return;
    join_thread(writer);
    g_clear_pointer(&writer->filling, free_chunk);
    g_clear_pointer(&writer->joined, free_chunk);
    g_queue_clear_full(&writer->tail, free_chunk);
    g_queue_clear_full(&writer->packed, free_chunk);
    g_queue_clear_full(&writer->spare_texts, g_free);
    g_clear_error(&writer->error);
    g_cond_clear(&writer->changed);
    g_mutex_clear(&writer->lock);
    g_free(writer);
}
