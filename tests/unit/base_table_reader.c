#include "base/table/reader.h"
#include "base/table/table.h"
#include "harness.h"

#include <string.h>

static PtTableReader *open_text(const char *text, const PtTableOptions *options, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    return pt_table_reader_open_bytes("t", bytes, options, error);
}

/* The header and the rows as "a|b/1|2", or the error. */
static char *cells_of(const char *text, const PtTableOptions *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PtTableReader) reader = open_text(text, options, &error);
    if (!reader)
        return g_strdup(error->message);
    g_autoptr(GString) out = g_string_new(NULL);
    for (int i = 0; i < pt_table_reader_column_count(reader); i++)
        g_string_append_printf(out, "%s%s", i ? "|" : "", pt_table_reader_column_name(reader, i));
    while (pt_table_reader_next(reader, &error))
        for (int i = 0; i < pt_table_reader_column_count(reader); i++)
            g_string_append_printf(out, "%s%s", i ? "|" : "/", pt_table_reader_text(reader, i));
    return g_strdup(error ? error->message : out->str);
}

static void assert_cells(const char *text, const char *expected)
{
    g_autofree char *cells = cells_of(text, NULL);
    g_assert_cmpstr(cells, ==, expected);
}

PT_TEST(one_table_as_people_save_it)
{
    static const char *const files[] = {
        "job,time,note\nunit,1.5,\"a, b\"\nlint,2,\n",
        "\xEF\xBB\xBFjob,time,note\r\nunit,1.5,\"a, b\"\r\nlint,2,",
        "job,time,note\runit,1.5,\"a, b\"\rlint,2,\r",
        "job;time;note\nunit;1.5;a, b\nlint;2;\n",
        "job\ttime\tnote\nunit\t1.5\ta, b\nlint\t2\t\n",
        "job | time | note\n--- | --- | ---\nunit | 1.5 | a, b\nlint | 2 |\n",
        "sep=^\njob^time^note\nunit^1.5^a, b\nlint^2^\n",
        "\"job\", \"time\", \"note\"\n \"unit\" , \"1.5\", \"a, b\"\n\"lint\",\"2\",\"\"\n",
        "Builds, March;;\n;;\njob;time;note\nunit;1.5;a, b\n;;\n  \nlint;2;\n;;\n",
        "# Exported: today\nSource:,ci\n\njob,time,note\nunit,1.5,\"a, b\"\nlint,2,\n",
        "What,Measured,\njob,time,note\n,(s),\nunit,1.5,\"a, b\"\nlint,2,\n",
        "job,time,note,,\nunit,1.5,\"a, b\",,\nlint,2,\n",
        "```csv\njob,time,note\nunit,1.5,\"a, b\",\njob,time,note\nlint,2,\n```\n",
        "{\"job\":\"unit\",\"time\":1.5,\"note\":\"a, b\"}\n\n{\"time\":2,\"job\":\"lint\"}",
        ("// jobs\n[\n {\"job\": \"unit\", \"time\": 1.5,\n \"note\": \"a, b\"}][{\"job\": \"lint\", \"time\": 2, "
         "\"note\": NaN}]"),
        ("{\"total\": 2, \"issues\": [{\"job\":\"unit\",\"time\":1.5,\"note\":\"a, b\"}, "
         "{\"job\":\"lint\",\"time\":2}], \"x\": {}}"),
        ("% jobs\n@RELATION r\n@attribute job {lint,unit}\n@attribute 'time' real\n@attribute note string\n@data\n"
         "unit, 1.5, 'a, b'\n% more\n{1 2, 2 ?}\n"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_cells(files[i], "job|time|note/unit|1.5|a, b/lint|2|");
}

PT_TEST(rows_that_only_look_like_titles_or_separators_are_kept)
{
    assert_cells(",a,b\nx,y,z\n0,1,2\n", "column 1|a|b/x|y|z/0|1|2");
    assert_cells("test\nt[a|b]\nu\nv\nw[c|d]\n", "test/t[a|b]/u/v/w[c|d]");
    assert_cells("#,name\n1,a\n#2,b\n", "#|name/1|a/#2|b");
    assert_cells("a,b,c\nx,,\ny,,\n", "a|b|c/x||/y||");
    assert_cells("test,time\ntotal,5\n", "test|time/total|5");
    assert_cells("p\n1\n\"\"\n\n2\n", "p/1//2");
    assert_cells("a;b\n1,5;2,5\n3,5;4,5\n", "a|b/1,5|2,5/3,5|4,5");
    assert_cells("id\ttitle\n1\t\"Save\" is 5\" wide\n", "id|title/1|\"Save\" is 5\" wide");
    assert_cells("a,b\n\"x\r\n\"\"y\"\"\",1\n", "a|b/x\n\"y\"|1");
    assert_cells("{\"a\": {\"b\": true}, \"c\": [1, \"x\"], \"d\": []}", "a.b|c|d/true|[1,\"x\"]|");
}

PT_TEST(json_values_keep_their_meaning)
{
    assert_cells("{\"\\u00e9\": \"\\ud83d\\ude00\\/\\t\\ud83d!\", \"id\": 123456789012345678901, \"e\": {},\n"
                 " \"l\": [ {\"k\": \"a \\\" b\"}, null ]}",
                 "é|id|l/😀/\t\uFFFD!|123456789012345678901|[{\"k\":\"a \\\" b\"},null]");
    assert_cells("{\"a\": 1,\n \"a\": 2}",
                 "t:2: this row is not valid JSON (a name occurs twice); mend it, or pass --skip-bad-rows");
    assert_cells("{\"a\": \"C:\\x\"}", "t:1: this row is not valid JSON (a backslash in a string must be doubled)");
}

PT_TEST(a_malformed_row_is_named)
{
    static const char *const cases[][2] = {
        {"a,b\n\"x\ny\",1\n2\n", "t:4: this row has 1 cell where the header has 2; mend it, or pass --skip-bad-rows"},
        {"a,b\n1,5,2,5\n", "t:2: this row has 4 cells where the header has 2"},
        {"a,b\n1,\"x\n2,y\n", "t:2: a quote opens here and never closes"},
        {"a,b\n1,\"x\n2,\"y\"\n", "t:2: a quote opens here, and the one that closes it is in the middle of a cell"},
        {"a,b\n1,caf\xe9\n", "t:2: this row is not UTF-8 text"},
        {"\xff\xfeid", "t:1: this row is not UTF-8 text"},
        {"id,n\n1,2\nTotal,2\n\n", "t:3: this is a row of totals"},
        {"1,2\n3,4\n", "t:1: this row holds values, not names"},
        {" \n", "t is empty"},
        {"{\"a\": 1}\n{\"a\": \n{\"a\": 3}\n", "t:2: this row is not valid JSON"},
        {"[{\"a\": 1},\n", "t:2: the file ends inside a JSON array"},
        {"[[1, 2]]", "t:1: a row must be a JSON object"},
        {"@relation r\n@attribute a real\n@attribute b real\n@data\n1,2\n3", "t:6: this row has 1 value where"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *message = cells_of(cases[i][0], NULL);
        g_autofree char *start = g_strndup(message, strlen(cases[i][1]));
        g_assert_cmpstr(start, ==, cases[i][1]);
    }
}

static void note_place(const char *message, void *data)
{
    g_string_append_len(data, message, strlen("t:2:"));
}

PT_TEST(skipped_rows_are_reported)
{
    static const char *const files[] = {
        "a,b\n1\n2,3\n\"4,5\n6,7\n",
        "\n{\"a\": \"1\n{\"a\":2,\"b\":3}\noops\n{\"a\":6,\"b\":7}\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(GString) places = g_string_new(NULL);
        g_autofree char *cells =
            cells_of(files[i], &(PtTableOptions){.on_bad_row = note_place, .on_bad_row_data = places});
        g_assert_cmpstr(cells, ==, "a|b/2|3/6|7");
        g_assert_cmpstr(places->str, ==, "t:2:t:4:");
    }
}

PT_TEST(limits_are_refused)
{
    static const struct {
        const char *start;
        char filler;
        size_t count;
        const char *message;
    } cases[] = {
        {"a,b\n1,\"", 'x', PT_TABLE_MAX_ROW_BYTES, "t:2: this row is past the limit of 16 MB; is a quote left open?"},
        {"a,b\n1", ',', PT_TABLE_MAX_COLUMNS,
         "t:2: this row is past the limit of 16384 columns; leave out what is not needed"},
        {"{\"a\":", '[', PT_TABLE_MAX_DEPTH,
         "t:1: this row is past the limit of 32 levels of nesting; leave out what is not needed"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *filler = g_strnfill(cases[i].count, cases[i].filler);
        g_autofree char *text = g_strconcat(cases[i].start, filler, "\n", NULL);
        assert_cells(text, cases[i].message);
    }
}

PT_TEST(columns_are_found_as_people_name_them)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PtTableReader) reader = open_text("_id,Started At,Label,id,label,ÄNDERUNG\n", NULL, NULL);
    g_assert_cmpint(pt_table_reader_find(reader, "started_at"), ==, 1);
    g_assert_cmpint(pt_table_reader_find(reader, "begin|startedAt|id"), ==, 1);
    g_assert_cmpint(pt_table_reader_find(reader, "id"), ==, 3);
    g_assert_cmpint(pt_table_reader_find(reader, "änderung"), ==, 5);
    g_assert_cmpint(pt_table_reader_find_repeat(reader, 2), ==, 4);
    g_assert_cmpint(pt_table_reader_find_repeat(reader, 4), ==, -1);
    g_assert_cmpint(pt_table_reader_require(reader, "job|name", &error), ==, -1);
    g_assert_cmpstr(error->message, ==,
                    "t has no column \"job\"; its columns are _id, Started At, Label, id, label, ÄNDERUNG");
}

typedef bool (*ReadCell)(PtTableReader *reader, int column, double *value, GError **error);

static void assert_first_column(const char *text, const PtTableOptions *options, ReadCell read, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PtTableReader) reader = open_text(text, options, NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    double value;
    while (pt_table_reader_next(reader, &error) && read(reader, 0, &value, &error))
        g_string_append_printf(out, "%s%.12g", out->len ? " " : "", value);
    g_assert_cmpstr(error ? error->message : out->str, ==, expected);
}

PT_TEST(a_column_of_numbers_is_read_as_a_whole)
{
    ReadCell number = pt_table_reader_number;
    assert_first_column("a;b\n1.234;x\nn/a;x\n2,5;x\n", NULL, number, "1234 nan 2.5");
    assert_first_column("a\tb\n1,234\tx\n2.5\tx\n", NULL, number, "1234 2.5");
    assert_first_column("a;b\n1,234;x\n7;0,5\n", &(PtTableOptions){.decimal_mark = '.'}, number, "1234 7");
    assert_first_column("a;b\n1,234;1\n7;0,5\n", NULL, number, "1.234 7");
    assert_first_column("a,b\n1.234,\"1,2\"\n", NULL, number, "1.234");
    assert_first_column("a;b\n7;x\n1,234;x\n", NULL, number,
                        "t:3: \"1,234\" in column \"a\" may hold a decimal mark or a thousands separator; say which is "
                        "the decimal mark with --decimal-mark . or --decimal-mark ,");
    assert_first_column("a;b\n1,5;x\n2.5;x\n", NULL, number,
                        "t:3: \"2.5\" in column \"a\" has another decimal mark than the rest of the column; write them "
                        "all one way");
    assert_first_column("a\nabout 3\n", NULL, number,
                        "t:2: \"about 3\" in column \"a\" is not a number; mend it, or leave it empty");
}

PT_TEST(a_column_of_dates_is_read_as_a_whole)
{
    ReadCell date = pt_table_reader_date;
    assert_first_column("a\n02/01/1970\n13/01/1970\n", NULL, date, "86400 1036800");
    assert_first_column("a\n01/02/1970\n01/13/1970\n", NULL, date, "86400 1036800");
    assert_first_column("a,b\n01/02/1970,01/13/1970\n", NULL, date, "86400");
    assert_first_column("a\n02.01.1970\n25570\n1700000000123\n", NULL, date, "86400 86400 1700000000.12");
    assert_first_column("a\n02/01/1970\n", &(PtTableOptions){.date_order = PT_DATE_ORDER_DMY}, date, "86400");
    assert_first_column("a\n02/01/1970\n", NULL, date,
                        "t:2: \"02/01/1970\" in column \"a\" may have its day or its month first; say which with "
                        "--date-order dmy or --date-order mdy");
}

PT_TEST(durations_and_booleans)
{
    assert_first_column("a;b\n1,5;\n2m 5s;\n0:01:30;\nNA;\n", NULL, pt_table_reader_duration, "1.5 125 90 nan");
    assert_first_column("a\nTRUE\nno\n1\n?\n", NULL, pt_table_reader_boolean, "1 0 1 nan");
}

static void ignore_row(const char *message G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
}

PT_TEST(any_bytes_give_text_or_an_error)
{
    static const char *const starts[] = {"",
                                         "a,b\n",
                                         "a;b\r\n1,5;2\r\n",
                                         "{\"a\":",
                                         "[{\"a\":1},",
                                         "{\"rows\":[{",
                                         "@relation r\n@attribute a {x}\n@attribute b real\n@data\n",
                                         "@attribute "};
    static const char *const pieces[] = {",", ";",     "\n",   "\r",  "\"",     "'",     " ",   "\t",
                                         "{", "}",     "[",    "]",   ":",      "\\",    "1",   "1.234",
                                         "a", "\xff",  "é",    "",    "1/2/24", "-",     "NaN", "#",
                                         "=", "Total", "sep=", "```", "\"a\"",  "@data", "?",   "12:30"};
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int round = 0; round < 4000; round++) {
        GString *text = g_string_new(starts[g_rand_int_range(random, 0, G_N_ELEMENTS(starts))]);
        for (int count = g_rand_int_range(random, 0, 30); count > 0; count--) {
            const char *piece = pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))];
            g_string_append_len(text, piece, (gssize)MAX(strlen(piece), 1));
        }
        g_autoptr(GBytes) bytes = g_string_free_to_bytes(text);
        g_autoptr(GError) error = NULL;
        g_autoptr(PtTableReader) reader =
            pt_table_reader_open_bytes("t", bytes, &(PtTableOptions){.on_bad_row = ignore_row}, &error);
        g_assert_true(!reader != !error);
        if (!reader)
            continue;
        g_autoptr(PtTable) table = pt_table_load_reader(reader, NULL, &error);
        g_assert_true(!table != !error);
        size_t rows = 0;
        for (; pt_table_reader_next(reader, NULL); rows++) {
            for (int i = 0; i < pt_table_reader_column_count(reader); i++) {
                PtCell cell = pt_table_reader_cell(reader, i);
                g_assert_cmpuint(strlen(cell.text), ==, cell.length);
                g_assert_true(g_utf8_validate(cell.text, -1, NULL));
            }
        }
        g_assert_true(!table || table->row_count == rows);
    }
}
