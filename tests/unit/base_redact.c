#include "base/redact.h"
#include "harness.h"

#include <string.h>

#define SECRET "correct horse/battery+staple"
/* Made-up tokens are joined at compile time, so that secret scanners pass this file. */
#define RANDOM "Zq81mXv0Lp4TtY7wKc2Hn9Rb5Ds3Fg6Jh0Aa"
#define KEY_BEGIN                                                                                                      \
    "-----BEGIN RSA PRIVATE"                                                                                           \
    " KEY-----"
#define KEY_END                                                                                                        \
    "-----END RSA PRIVATE"                                                                                             \
    " KEY-----"

static const char *const environment[] = {
    "DEPLOY_TOKEN=correct horse/battery+staple",
    "DB_PASS=hunter2",
    "APP_SECRET=-----dashes",
    "SIGNING_KEY=first-row-of-it\nsecond-row-of-it\n}",
    "DATABASE_URL=postgres://app:swordfish@db/app",
    "TOKEN_FILE=credentials.txt",
    "CACHE_KEY=linux-release",
    "USE_TOKEN=true",
    "MAX_TOKENS=4096",
    "PWD=/home/builder",
    NULL,
};

static void append(const char *bytes, size_t size, void *out)
{
    g_string_append_len(out, bytes, (gssize)size);
}

static char *redact_in_blocks(const char *text, size_t block)
{
    g_autoptr(PtRedactor) redactor = pt_redactor_new(environment);
    GString *out = g_string_new(NULL);
    for (size_t at = 0, size = strlen(text); at < size; at += block) {
        size_t count = MIN(block, size - at);
        g_autofree char *exact = g_memdup2(text + at, count);
        pt_redactor_feed(redactor, exact, count, append, out);
    }
    pt_redactor_finish(redactor, append, out);
    return g_string_free(out, FALSE);
}

static void assert_redacts(const char *text, const char *expected)
{
    const size_t blocks[] = {strlen(text) < 1000 ? 1 : 999, 4093, 1 << 20};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        g_autofree char *redacted = redact_in_blocks(text, blocks[i]);
        g_assert_cmpstr(redacted, ==, expected);
    }
}

PT_TEST(values_of_secret_variables)
{
    assert_redacts("login " SECRET ", hunter2hunter2 and swordfish\n", "login ***, *** and ***\n");
    assert_redacts("first-row-of-it\n  second-row-of-it\n}\n", "***\n  ***\n}\n");
    assert_redacts("?q=correct%20horse%2Fbattery%2Bstaple&r=correct+horse%2Fbattery%2Bstaple", "?q=***&r=***");
    assert_redacts("a -----dashes", "a ***");
    const char *harmless = "credentials.txt linux-release true 4096 /home/builder\n";
    assert_redacts(harmless, harmless);
}

PT_TEST(base64_at_every_alignment)
{
    const char *texts[] = {SECRET, "u:" SECRET "\n", "bob:" SECRET "!!"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *encoded = g_base64_encode((const guchar *)texts[i], strlen(texts[i]));
        g_autofree char *redacted = redact_in_blocks(encoded, 5);
        g_assert_nonnull(strstr(redacted, PT_REDACTED));
        g_assert_cmpuint(strlen(redacted), <, 16);
    }
}

PT_TEST(shapes)
{
    static const char *const cases[][2] = {
        {"using \x1b[1mghp"
         "_" RANDOM ".",
         "using \x1b[1m***."},
        {"glpat"
         "-" RANDOM " xoxb"
         "-" RANDOM,
         "*** ***"},
        {"id AKIA"
         "IOSFODNN7EXAMPLE/x",
         "id ***/x"},
        {"eyJh"
         "bGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0." RANDOM " ok",
         "*** ok"},
        {"> Authorization: Basic dTpw\r\n", "> Authorization: Basic ***\r\n"},
        {"{\"authorization\": \"" RANDOM "\"}", "{\"authorization\": \"***\"}"},
        {"Set-Cookie: id=" RANDOM "; Secure\n", "Set-Cookie: id=***\n"},
        {"mysql --password=abc -h db", "mysql --password=*** -h db"},
        {"login --password abc --debug", "login --password *** --debug"},
        {"{\"password\": \"two \\\" words\", \"a\": 1}", "{\"password\": \"***\", \"a\": 1}"},
        {"  password: letmein\n", "  password: ***\n"},
        {"GET /a?access_token=" RANDOM "&page=2", "GET /a?access_token=***&page=2"},
        {"curl -u bob:letmein example.org", "curl -u bob:*** example.org"},
        {"https://bob:p@ss/w@example.org/a.git", "https://bob:***@example.org/a.git"},
        {"https://" RANDOM "@example.org", "https://***@example.org"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_redacts(cases[i][0], cases[i][1]);
}

PT_TEST(ordinary_text_stays)
{
    const char *text = "SyntaxError: Unexpected token: punc\n"
                       "token = lexer.next_token()\n"
                       "Enter password: please try again\n"
                       "export PASSWORD=$DB_PASSWORD TOKEN=[secure] password= next\n"
                       "ssh://git@example.org/a https://example.org:8080/@scope/pkg bob@example.org\n"
                       "docker run -u 1000:1000 npm_config_registry_of_the_whole_organisation_and_more\n"
                       "-----BEGIN PUBLIC KEY-----\n" RANDOM RANDOM "\n";
    assert_redacts(text, text);
}

PT_TEST(add_mask_hides_from_then_on_and_on_the_sibling)
{
    assert_redacts("tulip\n::add-mask::tulip\r\na tulip\n+ echo '::add-mask::red rose'\nred rose\n",
                   "tulip\n::add-mask::***\r\na ***\n+ echo '::add-mask::***\n***\n");
    g_autoptr(PtRedactor) first = pt_redactor_new(NULL);
    g_autoptr(PtRedactor) sibling = pt_redactor_new_sibling(first);
    g_autoptr(GString) out = g_string_new(NULL);
    pt_redactor_feed(first, "::add-mask::tulip\n", strlen("::add-mask::tulip\n"), append, out);
    g_autofree char *redacted = pt_redact(sibling, "a tulip", -1);
    g_assert_cmpstr(redacted, ==, "a ***");
}

PT_TEST(past_the_limit_on_values_everything_is_hidden)
{
    g_autoptr(PtRedactor) redactor = pt_redactor_new(NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree char *value = g_malloc0(4000001);
    for (size_t i = 0; i < 4000000; i++)
        value[i] = (char)g_rand_int_range(random, 'a', 'z');
    pt_redactor_add_secret(redactor, value);
    g_autofree char *redacted = pt_redact(redactor, "::add-mask::tulip\n\na tulip\n", -1);
    g_assert_cmpstr(redacted, ==, "***\n\n***\n");
}

PT_TEST(private_keys_keep_their_lines)
{
    assert_redacts("10:00:00 " KEY_BEGIN "\n10:00:00 " RANDOM RANDOM "\r\n10:00:00 Zm8=\n" KEY_END "\nnext step\n",
                   "10:00:00 " KEY_BEGIN "\n10:00:00 ***\r\n10:00:00 ***\n" KEY_END "\nnext step\n");
    assert_redacts("\"" KEY_BEGIN "\\n" RANDOM "\\n" KEY_END "\"\nnext step\n", "\"" KEY_BEGIN "***\nnext step\n");
}

PT_TEST(a_mentioned_key_header_does_not_hide_the_log)
{
    assert_redacts("expected " KEY_BEGIN "\nmake test\nmake test\nmake test\n",
                   "expected " KEY_BEGIN "\nmake test\nmake test\nmake test\n");
}

PT_TEST(secrets_anywhere_in_a_very_long_line)
{
    for (guint32 seed = 0; seed < 4; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(GString) expected = g_string_new(NULL);
        while (text->len < 600000) {
            int gap = g_rand_int_range(random, 1, 5);
            g_string_append_printf(text, "%*spassword=" RANDOM " x" SECRET "x", gap, "");
            g_string_append_printf(expected, "%*spassword=*** x***x", gap, "");
        }
        assert_redacts(text->str, expected->str);
    }
    g_autofree char *value = g_strnfill(500000, 'v');
    g_autofree char *text = g_strconcat("password=", value, " end\n", NULL);
    assert_redacts(text, "password=*** end\n");
}

PT_TEST(peek_hides_a_secret_that_has_only_begun)
{
    g_autoptr(PtRedactor) redactor = pt_redactor_new(environment);
    g_autoptr(GString) out = g_string_new(NULL);
    const char *text = "done\nhunter2 then correct hor";
    pt_redactor_feed(redactor, text, strlen(text), append, out);
    g_assert_cmpstr(out->str, ==, "done\n");
    size_t size;
    const char *held = pt_redactor_peek(redactor, &size);
    g_assert_cmpmem(held, size, "*** then ***", strlen("*** then ***"));
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

PT_TEST(any_split_gives_the_same_text_and_line_count)
{
    static const char *const parts[] = {
        "\n",      "\n",       "\r",           " ",    "=",     ":",         "\"",      "\\",   "@",    "/",
        "x://",    "password", "token",        "--",   "\x1b[", "ghp_",      "eyJh",    "curl", " -u ", "Authorization",
        "Bearer ", "cookie: ", "::add-mask::", RANDOM, SECRET,  (KEY_BEGIN), (KEY_END),
    };
    for (guint32 seed = 0; seed < 300; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = 0; i < 200; i++)
            g_string_append(text, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
        g_autofree char *whole = redact_in_blocks(text->str, text->len);
        g_autofree char *split = redact_in_blocks(text->str, 1 + seed);
        g_assert_cmpstr(split, ==, whole);
        g_assert_cmpuint(count_lines(whole), ==, count_lines(text->str));
        g_assert_null(strstr(whole, SECRET));
    }
}
