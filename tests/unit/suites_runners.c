#include "harness.h"
#include "suites/names.h"
#include "suites/runners/runners.h"

static PtListing *load(const char *runner, const char *text, GError **error)
{
    static int count;
    g_autofree char *name = g_strdup_printf("list%d", count++);
    return pt_listing_load(pt_runner_find(runner), pt_test_write(name, text, -1), error);
}

static void check_match(PtListing *listing, const char *name, const char *file, PtMatch kind, uint32_t wanted)
{
    uint32_t index = 0;
    g_assert_cmpint(pt_listing_match(listing, name, file, &index), ==, kind);
    g_assert_true(kind == PT_MATCH_NONE || index == wanted);
}

static void check_written(const PtListing *listing, uint32_t first, uint32_t second, const char *wanted)
{
    g_autoptr(GString) out = g_string_new(NULL);
    pt_listing_write(listing, (const uint32_t[]){first, second}, 2, out);
    if (!strstr(out->str, wanted))
        g_error("wrote:\n%s", out->str);
}

PT_TEST(a_function_is_a_name_without_its_parameters)
{
    const char *const names[][2] = {{"a.b::test[x::y(1)]", "a.b::test"},
                                    {"S.C(1)::M (2, 3)", "S.C(1)::M"},
                                    {"p/q::TestA/case/1", "p/q::TestA"},
                                    {"a/b.js::x / y", "a/b.js::x / y"}};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_cmpuint(pt_test_function_length(names[i][0], strlen(names[i][0])), ==, strlen(names[i][1]));
}

PT_TEST(pytest_ids_meet_their_reported_names)
{
    g_autoptr(PtListing) listing = load("pytest",
                                        "t/a.py::C::test[x::1.5]\nt/u/b.py::test\nv/u/b.py::test\n\n"
                                        "t/a.py::warned\n3 tests collected\n",
                                        NULL);
    g_assert_cmpuint(pt_listing_count(listing), ==, 3);
    check_match(listing, "t.a.C::test[x::1.5]", NULL, PT_MATCH_SAME, 0);
    check_match(listing, "t/a.py::C::test[x::1.5]", NULL, PT_MATCH_SAME, 0);
    check_match(listing, "prefix.v.u.b::test", NULL, PT_MATCH_SAME, 2);
    check_match(listing, "a.C::test[x::1.5]", NULL, PT_MATCH_SAME, 0);
    check_match(listing, "u.b::test", NULL, PT_MATCH_NONE, 0);
    check_match(listing, "t.a.C::test[gone]", "t/a.py", PT_MATCH_NONE, 0);
}

PT_TEST(an_empty_or_failed_listing_is_refused)
{
    const char *const lists[][2] = {{"pytest", "no tests ran\n"},
                                    {"pytest", "a.py::t\n\nERROR b.py\n"},
                                    {"go", "TestA\nok  \tp\t1s\nFAIL\tq [build failed]\n"},
                                    {"ctest", "Total Tests: 0\n"},
                                    {"jest", "[\"/a.js\""},
                                    {"maven", "\n"}};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(load(lists[i][0], lists[i][1], &error));
        g_assert_nonnull(strstr(error->message, pt_runner_list_command(pt_runner_find(lists[i][0]))));
    }
}

PT_TEST(maven_and_gradle_take_classes)
{
    const char *files = "app/src/test/java/s/CartTest.java\ns.PayTest\nsrc/test/java/s/package-info.java\ns.*\n";
    g_autoptr(PtListing) maven = load("maven", files, NULL), gradle = load("gradle", files, NULL);
    g_assert_cmpuint(pt_listing_count(maven), ==, 2);
    check_match(maven, "s.CartTest$Empty::adds(int)[1]", "s/CartTest", PT_MATCH_PART, 0);
    check_match(maven, "s/PayTest.java", NULL, PT_MATCH_SAME, 1);
    check_written(maven, 1, 0, "s/PayTest.java\ns/CartTest.java\n");
    check_written(gradle, 1, 0, "--tests s.PayTest\n--tests s.CartTest\n");
}

PT_TEST(nextest_takes_a_filter_and_priorities)
{
    g_autoptr(PtListing) listing = load(
        "nextest", "   Compiling shop\nshop::bin/till:\n    cart::adds\n    odd(\"a,b\")\nshop:\n    pays\n", NULL);
    check_match(listing, "shop::bin/till::cart::adds", NULL, PT_MATCH_SAME, 0);
    check_written(listing, 1, 0,
                  "default-filter = \"(binary_id(=shop::bin\\\\/till) & (test(=odd(\\\"a\\\\,b\\\"\\\\)) | "
                  "test(=cart::adds)))\"\n");
    check_written(listing, 2, 0, "priority = 100\nfilter = \"(binary_id(=shop) & test(=pays))\"\n");
    g_autoptr(PtListing) json = load("nextest", "{\"rust-suites\":{\"shop\":{\"testcases\":{\"pays\":{}}}}}", NULL);
    g_assert_cmpstr(pt_listing_test(json, 0)->id, ==, "shop pays");
}

PT_TEST(dotnet_takes_settings_that_refuse_an_empty_run)
{
    g_autoptr(PtListing) listing = load("dotnet",
                                        "Test run for a.dll\nThe following Tests are available:\n    S.C.Adds(x: 1)\n"
                                        "    S.C.Adds(x: 2)\n    Pays (1,2)\n    a <b> & c|d\n",
                                        NULL);
    check_match(listing, "S.C::Adds(x: 2)", "S/C", PT_MATCH_PART, 0);
    check_match(listing, "S.D::Pays (1,2)", "S/D", PT_MATCH_PART, 1);
    check_written(listing, 0, 2, "<TestCaseFilter>FullyQualifiedName=S.C.Adds|Name=a &lt;b&gt; \\&amp; c\\|d|");
    check_written(listing, 0, 1, "<TreatNoTestsAsError>true<");
}
