#include "base/secrets/names.h"

#include "base/literals.h"

/* KEY and AUTH also name cache keys and modes, whose values are short words. */
#define AMBIGUOUS_MIN_BYTES 8

bool pt_value_is_placeholder(PtSlice value)
{
    static const char *const words[] = {
        "true",  "false",  "yes",      "no",       "on",       "off",        "none",     "null",      "nil", "auto",
        "write", "string", "disabled", "required", "[secure]", "[redacted]", "[masked]", "undefined", NULL,
    };
    if (pt_slice_is_any(value, words) || pt_slice_starts(value, "${") || pt_slice_starts(value, "$(") ||
        pt_slice_starts(value, "{{") || (pt_slice_starts(value, "<") && pt_slice_ends(value, ">")))
        return true;
    if (pt_slice_take(&value, "$")) {
        while (pt_slice_length(pt_slice_take_run(&value, G_ASCII_UPPER)) + pt_slice_skip(&value, "_"))
            continue;
    } else {
        pt_slice_skip(&value, "*");
    }
    return !pt_slice_length(value);
}

static bool ends_with_any(const char *word, const char *const *endings)
{
    while (*endings && !g_str_has_suffix(word, *endings))
        endings++;
    return *endings != NULL;
}

bool pt_variable_is_secret(const char *name, const char *value)
{
    static const char *const sure_endings[] = {
        "token",       "secret", "secrets",   "password",  "passwd",     "passphrase", "credential",
        "credentials", "apikey", "secretkey", "accesskey", "privatekey", "sshpass",    NULL,
    };
    static const char *const sure_words[] = {"pass", "pwd", "psw", "pat", "creds", NULL};
    static const char *const ambiguous_words[] = {"key", "auth", "authorization", "cookie", "dsn",
                                                  "jwt", "salt", "webhook",       NULL};
    /* TOKEN_FILE says where a secret is, and is none. */
    static const char *const references[] = {"file", "path", "dir",  "sock", "name",    "user",    "username",
                                             "usr",  "type", "host", "ttl",  "timeout", "enabled", NULL};
    static const char *const harmless[] = {"public", "cache", "step", NULL};

    PtSlice text = pt_slice_of_text(value);
    if (pt_slice_length(text) < PT_LITERAL_MIN_BYTES || pt_value_is_placeholder(text) || g_str_equal(name, "PWD") ||
        g_str_has_prefix(name, "GIT_CONFIG_KEY_"))
        return false;
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_auto(GStrv) words = g_strsplit_set(lower, "_-. ", -1);
    bool sure = false;
    bool ambiguous = false;
    bool is_harmless = false;
    for (char **word = words; *word; word++) {
        bool last = !word[1];
        for (char *end = *word + strlen(*word); end > *word && g_ascii_isdigit(end[-1]);)
            *--end = '\0';
        if (last && g_strv_contains(references, *word))
            return false;
        sure |= ends_with_any(*word, sure_endings) || g_strv_contains(sure_words, *word);
        ambiguous |= g_strv_contains(ambiguous_words, *word);
        is_harmless |= g_strv_contains(harmless, *word);
    }
    bool is_file = value[0] == '/' && g_file_test(value, G_FILE_TEST_EXISTS);
    return !is_file && (sure || (ambiguous && !is_harmless && pt_slice_length(text) >= AMBIGUOUS_MIN_BYTES));
}
