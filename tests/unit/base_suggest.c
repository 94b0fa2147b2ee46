#include "base/suggest.h"
#include "harness.h"

PT_TEST(only_close_names_are_suggested)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    g_ptr_array_add(known, (gpointer) "watch");
    g_ptr_array_add(known, (gpointer) "false-alarms");

    g_assert_cmpstr(pt_suggest("wacth", known), ==, "watch");
    g_assert_cmpstr(pt_suggest("False_alarm", known), ==, "false-alarms");
    g_assert_cmpstr(pt_suggest("fal", known), ==, "false-alarms");
    g_assert_null(pt_suggest("deploy", known));
}
