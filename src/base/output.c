#include "base/output/backend.h"

#include "base/text.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

#define FLUSH_BYTES (64 << 10)

PtOutput *pt_output_new_with(const PtOutputBackend *backend)
{
    PtOutput *output = g_new0(PtOutput, 1);
    output->backend = backend;
    output->state = g_malloc0(backend->state_size);
    output->out = g_string_new(NULL);
    return output;
}

PtOutput *pt_output_new(FILE *file, PtFormat format)
{
    PtOutput *output = pt_output_new_with(format == PT_FORMAT_JSON  ? &pt_output_json_backend
                                          : format == PT_FORMAT_CSV ? &pt_output_csv_backend
                                                                    : &pt_output_text_backend);
    output->format = format;
    output->file = file;
    output->on_terminal = isatty(fileno(file));
    return output;
}

void pt_output_free(PtOutput *output)
{
    if (!output)
        return;
    if (output->backend->clear)
        output->backend->clear(output);
    g_free(output->state);
    g_string_free(output->out, TRUE);
    g_free(output->field);
    g_free(output->table);
    g_strfreev(output->columns);
    g_free(output);
}

GBytes *pt_output_capture(PtFormat format, PtOutputFunc write, const void *data, GError **error)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    if (!file) {
        pt_error_set_errno(error, "cannot hold the result");
        return NULL;
    }
    PtOutput *output = pt_output_new(file, format);
    bool written = write(output, data, error) && pt_output_finish(output, error);
    pt_output_free(output);
    if (fclose(file) != 0 && written)
        written = pt_fail_errno(error, "cannot hold the result");
    g_autoptr(GBytes) bytes = g_bytes_new_with_free_func(text, size, free, text);
    return written ? g_steal_pointer(&bytes) : NULL;
}

PtFormat pt_output_format(const PtOutput *output)
{
    return output->format;
}

static void write_out(PtOutput *output)
{
    GString *out = output->out;
    if (!output->write_errno && fwrite(out->str, 1, out->len, output->file) != out->len)
        output->write_errno = errno ? errno : EIO;
    g_string_truncate(out, 0);
}

void pt_output_end_table(PtOutput *output)
{
    g_assert(!output->field && output->column == 0);
    if (!output->table)
        return;
    if (output->backend->end_table)
        output->backend->end_table(output);
    g_clear_pointer(&output->table, g_free);
}

bool pt_output_finish(PtOutput *output, GError **error)
{
    pt_output_end_table(output);
    output->backend->finish(output);
    write_out(output);
    if (!output->write_errno && fflush(output->file) == 0)
        return true;
    if (output->write_errno)
        errno = output->write_errno;
    return pt_fail_errno(error, "cannot write the result");
}

PtOutput *pt_output_field(PtOutput *output, const char *name)
{
    pt_output_end_table(output);
    output->field = g_utf8_make_valid(name, -1);
    return output;
}

void pt_output_table(PtOutput *output, const char *name, const char *const *columns)
{
    pt_output_end_table(output);
    output->table = g_utf8_make_valid(name, -1);
    g_strfreev(output->columns);
    output->column_count = g_strv_length((char **)columns);
    output->columns = g_new0(char *, output->column_count + 1);
    for (size_t i = 0; i < output->column_count; i++)
        output->columns[i] = g_utf8_make_valid(columns[i], -1);
    output->row = 0;
    output->backend->table(output);
}

void pt_output_note(PtOutput *output, const char *format, ...)
{
    pt_output_end_table(output);
    if (!output->backend->note)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    output->backend->note(output, text);
}

static void put(PtOutput *output, const PtValue *value)
{
    if (output->field) {
        g_autofree char *name = g_steal_pointer(&output->field);
        output->backend->field(output, name, value);
        return;
    }
    g_assert(output->table);
    output->backend->cell(output, value);
    if (++output->column < output->column_count)
        return;
    output->column = 0;
    output->row++;
    if (output->file && output->out->len >= FLUSH_BYTES)
        write_out(output);
}

static void put_real(PtOutput *output, PtValueKind kind, double number, int decimals)
{
    put(output, &(PtValue){.kind = isfinite(number) ? kind : PT_VALUE_MISSING, .number = number, .decimals = decimals});
}

void pt_output_missing(PtOutput *output)
{
    put(output, &(PtValue){.kind = PT_VALUE_MISSING});
}

void pt_output_text_len(PtOutput *output, const char *text, size_t length)
{
    if (!text) {
        pt_output_missing(output);
    } else if (g_utf8_validate_len(text, length, NULL)) {
        put(output, &(PtValue){.kind = PT_VALUE_TEXT, .text = text, .length = length});
    } else {
        g_autofree char *valid = g_utf8_make_valid(text, (gssize)length);
        put(output, &(PtValue){.kind = PT_VALUE_TEXT, .text = valid, .length = strlen(valid)});
    }
}

void pt_output_text(PtOutput *output, const char *text)
{
    pt_output_text_len(output, text, text ? strlen(text) : 0);
}

void pt_output_int(PtOutput *output, int64_t value)
{
    put(output, &(PtValue){.kind = PT_VALUE_INT, .integer = value});
}

void pt_output_bool(PtOutput *output, bool value)
{
    put(output, &(PtValue){.kind = PT_VALUE_BOOL, .integer = value});
}

void pt_output_size(PtOutput *output, uint64_t bytes)
{
    put(output, &(PtValue){.kind = PT_VALUE_SIZE, .integer = (int64_t)bytes});
}

void pt_output_number(PtOutput *output, double value, int decimals)
{
    put_real(output, PT_VALUE_NUMBER, value, decimals);
}

void pt_output_share(PtOutput *output, double share)
{
    put_real(output, PT_VALUE_SHARE, share, 0);
}

void pt_output_duration(PtOutput *output, double seconds)
{
    put_real(output, PT_VALUE_DURATION, seconds, 0);
}

void pt_output_date(PtOutput *output, double seconds)
{
    put_real(output, PT_VALUE_DATE, seconds, 0);
}

void pt_output_json(PtOutput *output, json_t *value)
{
    put(output, &(PtValue){.kind = !value || json_is_null(value) ? PT_VALUE_MISSING : PT_VALUE_JSON, .json = value});
    json_decref(value);
}
