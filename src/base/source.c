#include "base/source.h"

#include "base/error.h"
#include "base/slice.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define BLOCK_BYTES ((size_t)128 * 1024)
#define FREE_EXPANSION_BYTES ((uint64_t)256 << 20)
#define MAX_EXPANSION 1000
#define GZIP_MAGIC "\x1f\x8b"
#define ZSTD_MAGIC "\x28\xb5\x2f\xfd"
#define ZSTD_SKIPPABLE_MAGIC "\x50\x2a\x4d\x18" /* pzstd starts with one */
#define ZIP_MAGIC "PK\x03\x04"
#define ZLIB_GZIP_ONLY (16 + MAX_WBITS)

/* Turns some of the source's unread input into `*size` bytes of its `text`. */
typedef bool (*Decoder)(PtSource *source, size_t *size, GError **error);

struct PtSource {
    int fd;
    bool owns_fd;
    char *name;
    const char *kind;
    GBytes *bytes;
    bool started;
    bool input_ended;
    char *input;
    PtSlice unread;
    Decoder decode; /* NULL for plain text */
    bool mid_frame;
    uint64_t taken, given; /* by the decoder */
    char *text;
    z_stream gzip;
    ZSTD_DStream *zstd;
    GIConv from_utf16;
};

static PtSource *source_new(int fd, const char *name, const char *kind)
{
    PtSource *source = g_new0(PtSource, 1);
    source->fd = fd;
    source->kind = kind;
    source->name = g_strdup(name);
    source->input = g_malloc(BLOCK_BYTES);
    source->unread = (PtSlice){source->input, source->input};
    return source;
}

PtSource *pt_source_open(const char *path, const char *kind, GError **error)
{
    if (g_str_equal(path, "-"))
        return source_new(STDIN_FILENO, "standard input", kind);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        pt_error_set_errno(error, "%s: cannot open the %s", path, kind);
        return NULL;
    }
    PtSource *source = source_new(fd, path, kind);
    source->owns_fd = true;
    return source;
}

PtSource *pt_source_open_bytes(const char *name, GBytes *bytes, const char *kind)
{
    PtSource *source = source_new(-1, name, kind);
    gsize size;
    const char *data = g_bytes_get_data(bytes, &size);
    source->bytes = g_bytes_ref(bytes);
    if (size)
        source->unread = (PtSlice){data, data + size};
    source->input_ended = true;
    return source;
}

void pt_source_free(PtSource *source)
{
    if (!source)
        return;
    if (source->owns_fd)
        close(source->fd);
    if (source->from_utf16)
        g_iconv_close(source->from_utf16);
    inflateEnd(&source->gzip);
    ZSTD_freeDStream(source->zstd);
    g_clear_pointer(&source->bytes, g_bytes_unref);
    g_free(source->text);
    g_free(source->input);
    g_free(source->name);
    g_free(source);
}

/* Adds to the unread input. */
static bool read_input(PtSource *source, GError **error)
{
    size_t kept = pt_slice_length(source->unread);
    memmove(source->input, source->unread.at, kept);
    ssize_t count;
    do
        count = read(source->fd, source->input + kept, BLOCK_BYTES - kept);
    while (count < 0 && errno == EINTR);
    if (count < 0)
        return pt_fail_errno(error, "%s: cannot read the %s", source->name, source->kind);
    source->unread = (PtSlice){source->input, source->input + kept + count};
    source->input_ended = count == 0;
    return true;
}

static bool fail_damaged(const PtSource *source, const char *reason, GError **error)
{
    return pt_fail(error, PT_ERROR_INPUT, "%s: the %s is damaged (%s); fetch it again", source->name, source->kind,
                   reason);
}

static bool decode_gzip(PtSource *source, size_t *size, GError **error)
{
    z_stream *stream = &source->gzip;
    if (!source->mid_frame && !pt_slice_length(source->unread))
        return true;
    stream->next_in = (const Bytef *)source->unread.at;
    stream->avail_in = (uInt)pt_slice_length(source->unread);
    stream->next_out = (Bytef *)source->text;
    stream->avail_out = BLOCK_BYTES;
    int status = inflate(stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
        return fail_damaged(source, stream->msg ? stream->msg : zError(status), error);
    source->unread.at = (const char *)stream->next_in;
    *size = BLOCK_BYTES - stream->avail_out;
    source->mid_frame = status != Z_STREAM_END;
    if (!source->mid_frame)
        inflateReset(stream); /* another member may follow */
    return true;
}

static bool decode_zstd(PtSource *source, size_t *size, GError **error)
{
    if (!source->mid_frame && !pt_slice_length(source->unread))
        return true;
    ZSTD_inBuffer in = {source->unread.at, pt_slice_length(source->unread), 0};
    ZSTD_outBuffer out = {source->text, BLOCK_BYTES, 0};
    size_t wanted = ZSTD_decompressStream(source->zstd, &out, &in);
    if (ZSTD_getErrorCode(wanted) == ZSTD_error_frameParameter_windowTooLarge)
        return pt_fail(error, PT_ERROR_LIMIT, "%s: its zstd window is past the limit of 128 MB; unpack the %s first",
                       source->name, source->kind);
    if (ZSTD_isError(wanted))
        return fail_damaged(source, ZSTD_getErrorName(wanted), error);
    source->unread.at += in.pos;
    source->mid_frame = wanted != 0;
    *size = out.pos;
    return true;
}

/* Windows PowerShell redirects output as UTF-16. */
static bool decode_utf16(PtSource *source, size_t *size, GError **error)
{
    char *in = (char *)source->unread.at;
    gsize in_left = pt_slice_length(source->unread);
    char *out = source->text;
    gsize out_left = BLOCK_BYTES;
    if (g_iconv(source->from_utf16, &in, &in_left, &out, &out_left) == (gsize)-1 && errno == EILSEQ)
        return fail_damaged(source, "invalid UTF-16", error);
    source->unread.at = in;
    *size = BLOCK_BYTES - out_left;
    return true;
}

/* Plain text must not wait for four bytes: a live job may have printed fewer. */
static bool may_start_magic(PtSlice bytes)
{
    return pt_slice_length(bytes) == 0 ||
           (pt_slice_length(bytes) < strlen(ZSTD_MAGIC) && pt_is_one_of(bytes.at[0], "\x1f\x28\xfe\xff") &&
            !pt_slice_find(bytes, "\n"));
}

static bool start(PtSource *source, GError **error)
{
    source->started = true;
    while (!source->input_ended && may_start_magic(source->unread))
        if (!read_input(source, error))
            return false;
    PtSlice head = source->unread;
    if (pt_slice_starts(head, ZIP_MAGIC))
        return pt_fail(error, PT_ERROR_INPUT, "%s: is a zip archive; unpack it and name a %s in it", source->name,
                       source->kind);
    bool ready = true;
    if (pt_slice_starts(head, GZIP_MAGIC)) {
        source->decode = decode_gzip;
        ready = inflateInit2(&source->gzip, ZLIB_GZIP_ONLY) == Z_OK;
    } else if (pt_slice_starts(head, ZSTD_MAGIC) || pt_slice_starts(head, ZSTD_SKIPPABLE_MAGIC)) {
        source->decode = decode_zstd;
        source->zstd = ZSTD_createDStream();
        ready = source->zstd != NULL;
    } else if (pt_slice_starts(head, "\xff\xfe") || pt_slice_starts(head, "\xfe\xff")) {
        source->decode = decode_utf16;
        GIConv converter = g_iconv_open("UTF-8", "UTF-16");
        ready = (intptr_t)converter != -1;
        source->from_utf16 = ready ? converter : NULL;
    }
    if (source->decode)
        source->text = g_malloc(BLOCK_BYTES);
    return ready || pt_fail_errno(error, "%s: cannot decode the %s", source->name, source->kind);
}

static bool decode(PtSource *source, size_t *size, GError **error)
{
    size_t unread = pt_slice_length(source->unread);
    if (!source->decode(source, size, error))
        return false;
    source->taken += unread - pt_slice_length(source->unread);
    source->given += *size;
    return source->given <= MAX(FREE_EXPANSION_BYTES, source->taken * MAX_EXPANSION) ||
           pt_fail(error, PT_ERROR_LIMIT, "%s: unpacks to over 256 MB and 1,000 times its size; unpack the %s first",
                   source->name, source->kind);
}

bool pt_source_read(PtSource *source, const char **bytes, size_t *size, GError **error)
{
    *size = 0;
    if (!source->started && !start(source, error))
        return false;
    for (;;) {
        const char *unread = source->unread.at;
        if (source->decode) {
            *bytes = source->text;
            if (!decode(source, size, error))
                return false;
        } else {
            *bytes = unread;
            *size = pt_slice_length(source->unread);
            source->unread.at = source->unread.end;
        }
        if (*size)
            return true;
        if (source->unread.at != unread)
            continue;
        if (source->input_ended)
            return !source->mid_frame || fail_damaged(source, "it ends early", error);
        if (!read_input(source, error))
            return false;
    }
}
