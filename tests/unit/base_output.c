#include "base/output.h"
#include "base/progress.h"
#include "base/table/reader.h"
#include "harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef void (*Write)(PtOutput *output, const void *data);

static char *written(PtFormat format, Write write, const void *data)
{
    char *text = NULL;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    g_autoptr(PtOutput) output = pt_output_new(file, format);
    write(output, data);
    g_assert_true(pt_output_finish(output, NULL));
    fclose(file);
    return text;
}

static void write_fields(PtOutput *output, const void *data G_GNUC_UNUSED)
{
    pt_output_share(pt_output_field(output, "false_alarms"), 0.125);
    pt_output_duration(pt_output_field(output, "lead"), 200);
}

static void write_result(PtOutput *output, const void *data)
{
    write_fields(output, data);
    pt_output_table(output, "runs", PT_NAMES("job", "risk", "failed", "tags"));
    pt_output_text(output, "a, \"b\"");
    pt_output_number(output, -0.123456, 2);
    pt_output_bool(output, true);
    pt_output_json(output, json_pack("[si]", "x", 1));
    pt_output_text(output, "=\x1b[31m漢\xff");
    pt_output_number(output, NAN, 2);
    pt_output_bool(output, false);
    pt_output_missing(output);
    pt_output_table(output, "muted_lines", PT_NAMES("line"));
    pt_output_note(output, "%d left", 3);
}

PT_TEST(text_is_aligned_and_safe)
{
    g_autofree char *text = written(PT_FORMAT_TEXT, write_result, NULL);
    g_assert_cmpstr(text, ==,
                    "false alarms:  12.5%\n"
                    "lead:          3m 20s\n\n"
                    "runs:\n"
                    "job      risk  failed  tags\n"
                    "a, \"b\"  -0.12  yes     x; 1\n"
                    "=漢\uFFFD        -  no      -\n\n"
                    "muted lines: none\n\n"
                    "3 left\n");
}

PT_TEST(csv_is_the_first_table_or_else_the_fields)
{
    g_autofree char *table = written(PT_FORMAT_CSV, write_result, NULL);
    g_assert_cmpstr(table, ==,
                    "job,risk,failed,tags\n"
                    "\"a, \"\"b\"\"\",-0.123456,1,\"x; 1\"\n"
                    "\"'=\x1b[31m漢\uFFFD\",,0,\n");
    g_autofree char *fields = written(PT_FORMAT_CSV, write_fields, NULL);
    g_assert_cmpstr(fields, ==, "false_alarms,lead\n0.125,200\n");
}

PT_TEST(json_holds_everything_but_notes)
{
    g_autofree char *text = written(PT_FORMAT_JSON, write_result, NULL);
    g_assert_cmpstr(text, ==,
                    "{\n  \"false_alarms\": 0.125,\n  \"lead\": 200,\n  \"runs\": [\n"
                    "    {\"job\": \"a, \\\"b\\\"\", \"risk\": -0.123456, \"failed\": true, \"tags\": [\"x\", 1]},\n"
                    "    {\"job\": \"=\\u001b[31m漢\uFFFD\", \"risk\": null, \"failed\": false, \"tags\": null}\n"
                    "  ],\n  \"muted_lines\": []\n}\n");
}

static void write_texts(PtOutput *output, const void *data)
{
    pt_output_table(output, "rows", PT_NAMES("id", "text"));
    int64_t id = 0;
    for (const char *const *text = data; *text; text++) {
        pt_output_int(output, id++);
        pt_output_text(output, *text);
    }
}

PT_TEST(csv_text_is_never_a_formula)
{
    g_autofree char *text =
        written(PT_FORMAT_CSV, write_texts, PT_NAMES("=1+1", "+x", "-1", "-1+2", "@a", " =b", "'=c", "'d", "\t1"));
    g_assert_cmpstr(text, ==, "id,text\n0,'=1+1\n1,'+x\n2,-1\n3,'-1+2\n4,'@a\n5,' =b\n6,''=c\n7,'d\n8,\"'\t1\"\n");
}

PT_TEST(csv_guards_wide_signs_and_later_parts)
{
    g_autofree char *text =
        written(PT_FORMAT_CSV, write_texts, PT_NAMES("＝1", "\u00a0@a", "a;=f(1)", "a\n- item", "é=1"));
    g_assert_cmpstr(text, ==, "id,text\n0,'＝1\n1,'\u00a0@a\n2,\"a;'=f(1)\"\n3,\"a\n- item\"\n4,é=1\n");
}

static GStrv random_texts(void)
{
    static const char *const pieces[] = {"a",  "1", "=",   "-", "'",    "\"",  ",",        ";",   "\n", " x", "é",
                                         "\\", "|", "\tx", "@", "\x1b", "##[", "\xc2\x9b", "```", "{",  "(",  "＝"};
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    GPtrArray *texts = g_ptr_array_new();
    for (int i = 0; i < 20000; i++) {
        GString *text = g_string_new(NULL);
        for (int count = g_rand_int_range(random, 0, 9); count > 0; count--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_string_erase(text, 0, (gssize)strspn(text->str, " \t"));
        g_ptr_array_add(texts, g_string_free(text, FALSE));
    }
    g_ptr_array_add(texts, NULL);
    return (GStrv)g_ptr_array_free(texts, FALSE);
}

PT_TEST(any_text_is_read_back)
{
    g_auto(GStrv) texts = random_texts();
    for (PtFormat format = PT_FORMAT_JSON; format <= PT_FORMAT_CSV; format++) {
        g_autofree char *text = written(format, write_texts, texts);
        g_assert_true(format == PT_FORMAT_CSV || !(strstr(text, "##[") || strstr(text, "\xc2\x9b")));
        g_autoptr(GError) error = NULL;
        const char *path = pt_test_write(format == PT_FORMAT_CSV ? "table.csv" : "table.json", text, -1);
        g_autoptr(PtTableReader) reader = pt_table_reader_open(path, NULL, &error);
        g_assert_no_error(error);
        size_t row = 0;
        for (; pt_table_reader_next(reader, &error); row++)
            g_assert_cmpstr(pt_table_reader_text(reader, 1), ==, texts[row]);
        g_assert_no_error(error);
        g_assert_null(texts[row]);
    }
}

PT_TEST(a_full_disk_is_reported)
{
    FILE *file = fopen("/dev/full", "we");
    g_autoptr(PtOutput) output = pt_output_new(file, PT_FORMAT_CSV);
    g_autoptr(GError) error = NULL;
    write_fields(output, NULL);
    g_assert_false(pt_output_finish(output, &error));
    g_assert_cmpstr(error->message, ==,
                    "cannot write the result: No space left on device; free some space, or write somewhere else");
    fclose(file);
}

static char *progress_shown(double delay)
{
    char *text = NULL;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    PtProgress *progress = pt_progress_new_full("Importing", 100, file, delay);
    pt_progress_add(progress, 100);
    for (int i = 0; i < 1000; i++)
        pt_progress_add(progress, 0);
    pt_progress_free(progress);
    fclose(file);
    return text;
}

PT_TEST(progress_in_a_log_is_late_and_sparse)
{
    g_autofree char *quick = progress_shown(3600);
    g_assert_cmpstr(quick, ==, "");
    g_autofree char *slow = progress_shown(0);
    g_assert_cmpstr(slow, ==, "Importing: 100%\n");
}
