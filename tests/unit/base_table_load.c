#include "base/table/table.h"
#include "harness.h"

#include <math.h>
#include <unistd.h>

static PtTable *load(const char *text, PtTableLoadOptions options)
{
    g_autoptr(GError) error = NULL;
    const char *path = pt_test_write("table.csv", text, -1);
    PtTable *table = pt_table_load(path, &options, &error);
    unlink(path);
    g_assert_no_error(error);
    return table;
}

static void assert_numbers(const PtTable *table, const char *name, PtColumnType type, const double *expected)
{
    const PtColumn *column = pt_table_find(table, name);
    g_assert_cmpint(column->type, ==, type);
    size_t missing = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        double value = pt_column_number(column, row);
        g_assert_true(value == expected[row] || (isnan(value) && isnan(expected[row])));
        missing += isnan(value) ? 1 : 0;
    }
    g_assert_cmpuint(column->missing_count, ==, missing);
}

PT_TEST(each_column_gets_its_type)
{
    g_autoptr(PtTable) table = load("size;whole;ok;day;iso;owner\n"
                                    "1,5;1.234;Yes;02/01/1970;1970-01-02;None\n\n"
                                    "NA;2.000;no;13/01/1970;;\n"
                                    "-2;7;;?;1970-01-01T00:01:00Z;None\n"
                                    "3;8;no;1970-01-01;n/a;ann\n",
                                    (PtTableLoadOptions){0});
    g_assert_cmpuint(table->row_count, ==, 4);
    assert_numbers(table, "size", PT_COLUMN_NUMBER, (double[]){1.5, NAN, -2, 3});
    assert_numbers(table, "whole", PT_COLUMN_NUMBER, (double[]){1234, 2000, 7, 8});
    assert_numbers(table, "OK", PT_COLUMN_BOOLEAN, (double[]){1, 0, NAN, 0});
    assert_numbers(table, "day", PT_COLUMN_DATE, (double[]){86400, 12 * 86400, NAN, 0});
    assert_numbers(table, "iso", PT_COLUMN_DATE, (double[]){86400, NAN, 60, NAN});
    const PtColumn *owner = pt_table_find(table, "owner");
    g_assert_cmpuint(owner->value_count, ==, 2);
    g_assert_null(pt_column_text(owner, 1));
    g_assert_cmpstr(pt_column_text(owner, 2), ==, "None");
    g_assert_cmpint(pt_table_line(table, 0), ==, 2);
    g_assert_cmpint(pt_table_line(table, 3), ==, 6);
}

PT_TEST(options_choose_columns_and_precision)
{
    g_autoptr(PtTable) table = load("id,share,time,skipped\n007,0.1,0.1,\"1,234\"\n8,2,1700000001,\n",
                                    (PtTableLoadOptions){.only = (const char *[]){"ID", "share", "time", NULL},
                                                         .text = (const char *[]){"id", NULL},
                                                         .single_precision = true});
    g_assert_cmpint(table->column_count, ==, 3);
    g_assert_cmpstr(pt_column_text(&table->columns[0], 0), ==, "007");
    g_assert_nonnull(table->columns[1].floats);
    assert_numbers(table, "time", PT_COLUMN_NUMBER, (double[]){0.1F, 1700000001});
}

PT_TEST(an_ambiguous_column_names_its_line)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(pt_table_load(pt_test_write("t.csv", "a,b\n\n1,01/01/2024\n2,01/02/2024\n", -1), NULL, &error));
    g_assert_true(g_pattern_match_simple("*t.csv:4: \"01/02/2024\" in column \"b\" *--date-order*", error->message));
}

PT_TEST(a_pipe_is_read_like_a_file)
{
    int ends[2];
    g_assert_cmpint(pipe(ends), ==, 0);
    g_assert_cmpint(write(ends[1], "a\n1\n2\n", 6), ==, 6);
    close(ends[1]);
    dup2(ends[0], STDIN_FILENO);
    g_autoptr(PtTable) table = pt_table_load("-", NULL, NULL);
    g_assert_cmpuint(table->row_count, ==, 2);
    assert_numbers(table, "a", PT_COLUMN_NUMBER, (double[]){1, 2});
}

#define MANY_ROWS 40000
#define LATE_ROW 30000

/* What a sample cannot see comes late: a word among numbers, a large number, an empty line and `late_cell`. */
static char *many_rows(const char *late_cell)
{
    GString *text = g_string_new("row,mostly,grows,name,note\r\n");
    for (int row = 0; row < MANY_ROWS; row++) {
        if (row == LATE_ROW)
            g_string_append_printf(text, "\r\n%d,oops,16777217,test%d,%s\r\n", row, row % 999, late_cell);
        else
            g_string_append_printf(text, "%d,%d,0.1,test%d,fine\r\n", row, row, row % 999);
    }
    return g_string_free(text, FALSE);
}

static void check_many_rows(const char *late_cell, int late_lines, int threads)
{
    g_autofree char *text = many_rows(late_cell);
    g_autoptr(PtTable) table = load(text, (PtTableLoadOptions){.threads = threads, .single_precision = true});
    const PtColumn *columns = table->columns;
    g_assert_cmpuint(table->row_count, ==, MANY_ROWS);
    g_assert_cmpstr(columns[1].odd_value, ==, "oops");
    g_assert_cmpuint(columns[1].odd_row, ==, LATE_ROW);
    for (size_t row = 0; row < MANY_ROWS; row++) {
        g_assert_cmpfloat(pt_column_number(&columns[0], row), ==, (double)row);
        g_assert_cmpfloat(pt_column_number(&columns[2], row), ==, row == LATE_ROW ? 16777217 : (double)0.1F);
        g_assert_cmpuint(columns[3].codes[row], ==, row % 999);
        g_assert_cmpint(pt_table_line(table, row), ==,
                        (int)row + 2 + (row >= LATE_ROW) + (row > LATE_ROW) * late_lines);
    }
}

PT_TEST(the_result_is_the_same_at_any_thread_count)
{
    /* A cell so long that a cut between parts falls in it, of lines that would pass for rows. */
    g_autoptr(GString) quoted = g_string_new("\"");
    for (int i = 0; i < MANY_ROWS * 2; i++)
        g_string_append(quoted, "1,2,3,4,5\n");
    g_string_append(quoted, "1,2,3,4,5\"");
    for (int threads = 1; threads <= 4; threads += 3) {
        check_many_rows("fine", 0, threads);
        check_many_rows(quoted->str, MANY_ROWS * 2, threads);
    }
}

static void keep_message(const char *message, void *data)
{
    g_string_append(data, message);
}

PT_TEST(a_late_bad_row_is_reported_once)
{
    g_autofree char *text = many_rows("x\r\n1,2");
    g_autoptr(GString) messages = g_string_new(NULL);
    g_autoptr(PtTable) table = load(
        text, (PtTableLoadOptions){.threads = 3, .reading = {.on_bad_row = keep_message, .on_bad_row_data = messages}});
    g_autofree char *expected = g_strconcat(table->name, ":30004: this row has 2 cells where the header has 5", NULL);
    g_assert_cmpstr(messages->str, ==, expected);
    g_assert_cmpuint(table->row_count, ==, MANY_ROWS);
}
