#include "app/run_file/log_pack.h"

#include "base/output.h"
#include "logs/runs/log_text.h"

#include <zlib.h>

struct PtLogPack {
    GString *html;
    GString *visible;
    json_t *block;
    int64_t lines;
};

PtLogPack *pt_log_pack_new(void)
{
    PtLogPack *pack = g_new(PtLogPack, 1);
    *pack = (PtLogPack){.html = g_string_new(NULL), .visible = g_string_new(NULL), .block = json_array()};
    return pack;
}

void pt_log_pack_free(PtLogPack *pack)
{
    g_string_free(pack->html, TRUE);
    g_string_free(pack->visible, TRUE);
    json_decref(pack->block);
    g_free(pack);
}

static void close_block(PtLogPack *pack)
{
    g_autofree char *json = json_dumps(pack->block, JSON_COMPACT);
    uLong size = strlen(json);
    uLongf packed_size = compressBound(size);
    g_autofree Bytef *packed = g_malloc(packed_size);
    if (compress2(packed, &packed_size, (const Bytef *)json, size, Z_BEST_SPEED) != Z_OK)
        g_error("no memory to compress a log");
    g_autofree char *encoded = g_base64_encode(packed, packed_size);
    g_string_append_printf(pack->html, "<script class=\"block\" type=\"text/plain\">%s</script>\n", encoded);
    json_array_clear(pack->block);
}

static void add_line(PtLogPack *pack, json_t *text)
{
    json_array_append_new(pack->block, text);
    if (++pack->lines % PT_LOG_PACK_LINES == 0)
        close_block(pack);
}

static void skip_through(PtLogPack *pack, int64_t line)
{
    while (pack->lines < line)
        add_line(pack, json_null());
}

void pt_log_pack_feed(const PtLine *lines, size_t count, void *data)
{
    PtLogPack *pack = data;
    for (const PtLine *line = lines; line < lines + count; line++) {
        if ((int64_t)line->number <= pack->lines)
            continue;
        skip_through(pack, (int64_t)line->number - 1);
        g_string_truncate(pack->visible, 0);
        pt_log_line_append_visible(pack->visible, line->raw, line->raw_length, false);
        if (line->flags & PT_LINE_CLIPPED)
            g_string_append(pack->visible, "…");
        add_line(pack, json_stringn_nocheck(pack->visible->str, pack->visible->len));
    }
}

GString *pt_log_pack_finish(PtLogPack *pack, int64_t *lines)
{
    skip_through(pack, *lines);
    if (json_array_size(pack->block))
        close_block(pack);
    *lines = pack->lines;
    return pack->html;
}
