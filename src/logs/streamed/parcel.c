#include "logs/streamed/parcel.h"

#include "base/bytes.h"
#include "base/output.h"
#include "base/packing.h"
#include "base/text.h"
#include "logs/runs/run_rows.h"

#include <math.h>
#include <string.h>
#include <zstd.h>

enum {
    VERSION = 1,
    HAS_OPENING = 1,
    HAS_ALERT = 2,
    MOST_STEPS = 100000,
    MOST_ATTEMPTS = 1000000,
};

#define LONGEST_LOG ((int64_t)1 << 30)
#define MOST_LINES ((int64_t)1 << 48)
#define LATEST_TIME ((int64_t)1 << 60)

#define OPENING_TEXTS(context)                                                                                         \
    {                                                                                                                  \
        &(context)->job, &(context)->run, &(context)->branch, &(context)->commit, &(context)->pull_request,            \
            &(context)->url, &(context)->step, &(context)->source_branch                                               \
    }

void pt_parcel_clear(PtParcel *parcel)
{
    g_clear_pointer(&parcel->opening, pt_context_free);
    g_clear_pointer(&parcel->command, g_free);
    g_clear_pointer(&parcel->text, g_bytes_unref);
    g_clear_pointer(&parcel->curve, g_bytes_unref);
    g_clear_pointer(&parcel->alert_lines, g_array_unref);
}

static void note_text(PtParcel *parcel, const char *text, size_t size)
{
    parcel->to.offset = parcel->from.offset + (int64_t)size;
    parcel->to.lines = parcel->first_line - 1 + pt_count_line_ends(text, size) + (text[size - 1] != '\n');
}

void pt_parcel_set_text(PtParcel *parcel, const char *text, size_t size)
{
    parcel->to = parcel->from;
    if (!size)
        return;
    parcel->text = pt_pack(text, size);
    note_text(parcel, text, size);
}

static void clear_alert_line(void *cause)
{
    g_free((char *)((PtRunCause *)cause)->text);
}

void pt_parcel_add_alert_line(PtParcel *parcel, int64_t line, const char *text)
{
    if (!parcel->alert_lines) {
        parcel->alert_lines = g_array_new(FALSE, FALSE, sizeof(PtRunCause));
        g_array_set_clear_func(parcel->alert_lines, clear_alert_line);
    }
    PtRunCause cause = {.line = line, .text = g_strdup(text)};
    if (parcel->alert_lines->len < PT_PARCEL_ALERT_LINES)
        g_array_append_val(parcel->alert_lines, cause);
    else
        clear_alert_line(&cause);
}

/* A long text is cut at a whole character. */
static void put_text(GByteArray *out, const char *text)
{
    const char *end = text = text ? text : "";
    g_utf8_validate_len(text, strnlen(text, PT_PARCEL_TEXT_BYTES), &end);
    pt_put_block(out, text, (size_t)(end - text));
}

static void put_bytes(GByteArray *out, GBytes *bytes)
{
    pt_put_block(out, bytes ? g_bytes_get_data(bytes, NULL) : "", bytes ? g_bytes_get_size(bytes) : 0);
}

static void put_opening(GByteArray *out, const PtParcel *parcel)
{
    char **texts[] = OPENING_TEXTS(parcel->opening);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        put_text(out, *texts[i]);
    put_text(out, parcel->command);
    pt_put_varint(out, (uint64_t)parcel->opening->attempt);
    pt_put_u8(out, pt_context_on_default_branch(parcel->opening));
}

static void put_alert(GByteArray *out, const PtParcel *parcel)
{
    guint count = parcel->alert_lines ? parcel->alert_lines->len : 0;
    pt_put_varint(out, (uint64_t)parcel->alert_line);
    pt_put_varint(out, (uint64_t)parcel->alert_at);
    pt_put_varint(out, count);
    for (guint i = 0; i < count; i++) {
        const PtRunCause *cause = &g_array_index(parcel->alert_lines, PtRunCause, i);
        pt_put_varint(out, (uint64_t)cause->line);
        put_text(out, cause->text);
    }
}

GBytes *pt_parcel_encode(const PtParcel *parcel)
{
    GByteArray *out = g_byte_array_sized_new(128 + (guint)(parcel->text ? g_bytes_get_size(parcel->text) : 0));
    pt_put_u8(out, VERSION);
    pt_put_u8(out, (parcel->opening ? HAS_OPENING : 0) | (parcel->alert_at ? HAS_ALERT : 0));
    pt_put_string(out, parcel->run_id);
    const int64_t numbers[] = {parcel->step,        parcel->started_at, parcel->earlier_lines,
                               parcel->from.offset, parcel->from.lines, parcel->first_line};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        pt_put_varint(out, (uint64_t)numbers[i]);
    pt_put_f32(out, parcel->seconds);
    pt_put_f32(out, parcel->probability);
    put_bytes(out, parcel->curve);
    if (parcel->opening)
        put_opening(out, parcel);
    if (parcel->alert_at)
        put_alert(out, parcel);
    put_bytes(out, parcel->text);
    return g_byte_array_free_to_bytes(out);
}

static int64_t get_number(PtReader *in, int64_t limit)
{
    return (int64_t)pt_get_index(in, (uint64_t)limit);
}

/* NULL if it is empty. */
static char *get_text(PtReader *in)
{
    PtReader block = pt_get_block(in);
    size_t size = pt_reader_left(&block);
    if (size && (size > PT_PARCEL_TEXT_BYTES || !g_utf8_validate_len((const char *)block.at, size, NULL)))
        pt_reader_fail(in);
    return size && !in->failed ? g_strndup((const char *)block.at, size) : NULL;
}

static GBytes *get_bytes(PtReader *in, GBytes *body)
{
    PtReader block = pt_get_block(in);
    const uint8_t *start = g_bytes_get_data(body, NULL);
    size_t size = pt_reader_left(&block);
    return size ? g_bytes_new_from_bytes(body, (size_t)(block.at - start), size) : NULL;
}

static void get_opening(PtReader *in, PtParcel *parcel)
{
    PtRunContext *context = parcel->opening = g_new0(PtRunContext, 1);
    char **texts[] = OPENING_TEXTS(context);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = get_text(in);
    parcel->command = get_text(in);
    context->project = g_strdup(parcel->project);
    context->attempt = (int)get_number(in, MOST_ATTEMPTS);
    context->default_branch = g_strdup(pt_get_u8(in) ? context->branch : "");

    char id[PT_RUN_ID_LENGTH + 1] = "";
    if (context->job && context->run)
        pt_run_make_id(context->project, context->job, context->run, context->attempt, id);
    if (!context->job || (context->run && !g_str_equal(id, parcel->run_id)))
        pt_reader_fail(in);
}

static void get_alert(PtReader *in, PtParcel *parcel)
{
    parcel->alert_line = get_number(in, MOST_LINES);
    parcel->alert_at = get_number(in, LATEST_TIME);
    for (int64_t count = get_number(in, PT_PARCEL_ALERT_LINES + 1); count > 0; count--) {
        int64_t line = get_number(in, MOST_LINES);
        g_autofree char *text = get_text(in);
        pt_parcel_add_alert_line(parcel, line, text);
    }
}

static bool is_sound_point(PtVerdictPoint point)
{
    return point.line >= 0 && point.line < MOST_LINES && isfinite(point.seconds) && point.seconds >= 0 &&
           point.probability >= 0 && point.probability <= 1;
}

static bool is_sound_curve(GBytes *curve)
{
    size_t size = 0;
    const char *bytes = curve ? g_bytes_get_data(curve, &size) : NULL;
    bool sound = size % sizeof(PtVerdictPoint) == 0 && size <= PT_PARCEL_CURVE_POINTS * sizeof(PtVerdictPoint);
    for (size_t at = 0; sound && at < size; at += sizeof(PtVerdictPoint)) {
        PtVerdictPoint point;
        memcpy(&point, bytes + at, sizeof point);
        sound = is_sound_point(point);
    }
    return sound;
}

/* A frame that readers could not unpack would make the whole log unreadable. */
static bool measure_text(PtParcel *parcel, GError **error)
{
    static GPrivate per_thread = G_PRIVATE_INIT(g_free);
    if (!g_private_get(&per_thread))
        g_private_set(&per_thread, g_malloc(PT_LOG_CHUNK_BYTES));
    char *text = g_private_get(&per_thread);
    size_t packed_size = 0;
    const void *packed = g_bytes_get_data(parcel->text, &packed_size);
    size_t size = pt_unpack_into(packed, packed_size, text, PT_LOG_CHUNK_BYTES);
    if (size == 0 || packed_size > ZSTD_compressBound(size))
        return pt_fail(error, PT_ERROR_INPUT, "a parcel's text must be a zstd frame of 1 byte to 1 MiB");
    if (parcel->first_line < MAX(parcel->from.lines, 1) || parcel->first_line > parcel->from.lines + 1)
        return pt_fail(error, PT_ERROR_INPUT, "a parcel's first line must follow the lines before it");
    note_text(parcel, text, size);
    return parcel->to.offset <= LONGEST_LOG || pt_fail(error, PT_ERROR_LIMIT, "a step may stream at most 1 GiB");
}

bool pt_parcel_decode(GBytes *body, const char *project, PtParcel *parcel, GError **error)
{
    *parcel = (PtParcel){.project = project};
    PtReader in = pt_reader_of_bytes(body);
    if (pt_get_u8(&in) != VERSION)
        return pt_fail(error, PT_ERROR_INPUT, "not a parcel of version %d; run one version of Portent on both sides",
                       VERSION);
    uint8_t parts = pt_get_u8(&in);
    g_autofree char *id = get_text(&in);
    if (!id || !pt_is_run_id(id))
        pt_reader_fail(&in);
    else
        g_strlcpy(parcel->run_id, id, sizeof parcel->run_id);
    parcel->step = (int)get_number(&in, MOST_STEPS);
    parcel->started_at = get_number(&in, LATEST_TIME);
    parcel->earlier_lines = get_number(&in, MOST_LINES);
    parcel->from.offset = get_number(&in, LONGEST_LOG + 1);
    parcel->from.lines = get_number(&in, parcel->from.offset + 1);
    parcel->first_line = get_number(&in, MOST_LINES);
    parcel->to = parcel->from;
    parcel->seconds = pt_get_f32(&in);
    parcel->probability = pt_get_f32(&in);
    parcel->curve = get_bytes(&in, body);
    if (parts & HAS_OPENING)
        get_opening(&in, parcel);
    if (parts & HAS_ALERT)
        get_alert(&in, parcel);
    parcel->text = get_bytes(&in, body);
    if (!pt_reader_done(&in) || !parcel->step || !parcel->started_at || !is_sound_curve(parcel->curve) ||
        !is_sound_point((PtVerdictPoint){0, parcel->seconds, parcel->probability}))
        return pt_fail(error, PT_ERROR_INPUT, "the parcel is damaged; send it as `portent watch` does");
    return !parcel->text || measure_text(parcel, error);
}

static const char *const receipt_names[PT_RECEIPT_COUNT] = {"stored", "resume", "unknown", "early", "closed"};

GBytes *pt_receipt_encode(const PtParcelReceipt *receipt)
{
    char text[96];
    int length =
        snprintf(text, sizeof text, "{\"state\":\"%s\",\"offset\":%" G_GINT64_FORMAT ",\"lines\":%" G_GINT64_FORMAT "}",
                 receipt_names[receipt->kind], receipt->stored.offset, receipt->stored.lines);
    return g_bytes_new(text, (size_t)length);
}

bool pt_receipt_decode(const void *text, size_t size, PtParcelReceipt *receipt)
{
    g_autoptr(json_t) json = json_loadb(text, size, 0, NULL);
    const char *state = NULL;
    json_int_t offset = 0, lines = 0;
    if (!json || json_unpack(json, "{s:s, s:I, s:I}", "state", &state, "offset", &offset, "lines", &lines) != 0)
        return false;
    *receipt = (PtParcelReceipt){.stored = {offset, lines}};
    while (receipt->kind < PT_RECEIPT_COUNT && !g_str_equal(state, receipt_names[receipt->kind]))
        receipt->kind++;
    return receipt->kind < PT_RECEIPT_COUNT && lines >= 0 && lines <= offset;
}
