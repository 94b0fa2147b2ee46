#include "base/bytes.h"
#include "harness.h"

PT_TEST(values_read_back)
{
    g_autoptr(GByteArray) out = g_byte_array_new();
    pt_put_u16(out, 0x0102);
    pt_put_varint(out, 300);
    g_assert_cmpmem(out->data, out->len, "\2\1\xac\2", 4);
    pt_put_varint(out, UINT64_MAX);
    pt_put_svarint(out, INT64_MIN);
    pt_put_f64(out, -0.1);
    pt_put_string(out, "job");

    PtReader in = pt_reader(out->data, out->len);
    g_assert_cmpuint(pt_get_u16(&in), ==, 0x0102);
    g_assert_cmpuint(pt_get_varint(&in), ==, 300);
    g_assert_cmpuint(pt_get_varint(&in), ==, UINT64_MAX);
    g_assert_cmpint(pt_get_svarint(&in), ==, INT64_MIN);
    g_assert_cmpfloat(pt_get_f64(&in), ==, -0.1);
    g_autofree char *text = pt_get_string(&in);
    g_assert_cmpstr(text, ==, "job");
    g_assert_true(pt_reader_done(&in));
}

PT_TEST(bad_input_fails_the_reader_for_good)
{
    PtReader cut = pt_reader("\1\2\3", 3), huge = pt_reader("\xff\xff\xff\xff\xff\xff\xff\xff\xff\2", 10);
    PtReader count = pt_reader("\2abc", 4), index = pt_reader("\5", 1);
    g_assert_cmpuint(pt_get_u32(&cut), ==, 0);
    g_assert_cmpuint(pt_get_u8(&cut), ==, 0);
    g_assert_cmpuint(pt_get_varint(&huge), ==, 0);
    g_assert_cmpuint(pt_get_count(&count, 2), ==, 0);
    g_assert_cmpuint(pt_get_index(&index, 5), ==, 0);
    g_assert_true(cut.failed && huge.failed && count.failed && index.failed && pt_get_block(&cut).failed);
}
