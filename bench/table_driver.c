/* Times the table reader and the writer, for bench/tables. Prints wall and CPU seconds, rows and peak kilobytes. */
#include "base/output.h"
#include "base/table/table.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static bool load(const char *path, int threads, size_t *rows, GError **error)
{
    g_autoptr(PtTable) table =
        pt_table_load(path, &(PtTableLoadOptions){.single_precision = true, .threads = threads}, error);
    *rows = table ? table->row_count : 0;
    return table != NULL;
}

static bool stream(const char *path, size_t *rows, GError **error)
{
    g_autoptr(PtTableReader) reader = pt_table_reader_open(path, NULL, error);
    while (reader && pt_table_reader_next(reader, error))
        ++*rows;
    return !*error;
}

static bool write_rows(const char *path, size_t rows, GError **error)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return pt_fail_errno(error, "cannot write %s", path);
    g_autoptr(PtOutput) output = pt_output_new(file, PT_FORMAT_CSV);
    pt_output_table(output, "rows", PT_NAMES("row", "test", "probability"));
    for (size_t row = 0; row < rows; row++) {
        pt_output_int(output, (int64_t)row);
        pt_output_text(output, "tests/test_orders.py::test_refund");
        pt_output_number(output, (double)row / (double)(rows + 1), 3);
    }
    bool written = pt_output_finish(output, error);
    fclose(file);
    return written;
}

/* getrusage would also count the parent's memory from before exec. */
static long peak_kilobytes(void)
{
    g_autofree char *status = NULL;
    const char *line = g_file_get_contents("/proc/self/status", &status, NULL, NULL) ? strstr(status, "VmHWM:") : NULL;
    return line ? strtol(line + strlen("VmHWM:"), NULL, 10) : 0;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: table_driver load FILE THREADS | stream FILE 1 | write FILE ROWS\n", stderr);
        return 2;
    }
    g_autoptr(GError) error = NULL;
    int count = (int)strtol(argv[3], NULL, 10);
    size_t rows = strcmp(argv[1], "write") == 0 ? (size_t)count : 0;
    int64_t start = g_get_monotonic_time();
    bool done = strcmp(argv[1], "load") == 0     ? load(argv[2], count, &rows, &error)
                : strcmp(argv[1], "stream") == 0 ? stream(argv[2], &rows, &error)
                                                 : write_rows(argv[2], rows, &error);
    if (!done) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    printf("%.4f %.4f %zu %ld\n", (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC,
           (double)clock() / CLOCKS_PER_SEC, rows, peak_kilobytes());
    return 0;
}
