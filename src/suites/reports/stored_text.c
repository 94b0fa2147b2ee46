#include "suites/reports/stored_text.h"

#include "base/text.h"

#include <xxhash.h>

#define HASH_ROOM 20

bool pt_test_name_mend(GString *name)
{
    unsigned char unusual = 0;
    for (size_t i = 0; i < name->len; i++)
        unusual |= (unsigned char)(name->str[i] - ' ') >= 0x7f - ' ';
    if (!unusual)
        return false;
    for (size_t i = 0; i < name->len; i++)
        if (g_ascii_iscntrl(name->str[i]))
            name->str[i] = ' ';
    if (g_utf8_validate_len(name->str, name->len, NULL))
        return false;
    g_autofree char *valid = g_utf8_make_valid(name->str, (gssize)name->len);
    g_string_assign(name, valid);
    return true;
}

char *pt_test_name_to_store(PtRedactor *redactor, const char *name)
{
    char *whole = redactor ? pt_redact(redactor, name, -1) : g_strdup(name);
    size_t length = strlen(whole);
    if (length <= PT_TEST_MAX_NAME_BYTES)
        return whole;
    unsigned long long hash = XXH3_64bits(whole, length);
    char *cut = g_utf8_find_prev_char(whole, whole + PT_TEST_MAX_NAME_BYTES - HASH_ROOM);
    g_snprintf(cut, HASH_ROOM, "~%016llx", hash);
    return whole;
}

bool pt_test_names_hold_secret(PtRedactor *redactor, const GString *names)
{
    g_autofree char *redacted = redactor ? pt_redact(redactor, names->str, (gssize)names->len) : NULL;
    return redacted && strcmp(redacted, names->str) != 0;
}

char *pt_test_message_to_store(PtRedactor *redactor, PtSlice message)
{
    pt_slice_take_run(&message, G_ASCII_SPACE);
    if (message.at == message.end)
        return NULL;
    /* Colours go first, since one may stand between a secret and the word that announces it. */
    g_autoptr(GString) plain = g_string_sized_new(pt_slice_length(message));
    while (message.at < message.end) {
        const char *escape = memchr(message.at, '\x1b', pt_slice_length(message));
        g_string_append_len(plain, message.at, (escape ? escape : message.end) - message.at);
        message.at = escape ? escape + pt_text_escape_length(escape, (size_t)(message.end - escape)) : message.end;
    }
    for (char *nul = plain->str; (nul = memchr(nul, 0, (size_t)(plain->str + plain->len - nul)));)
        *nul = ' ';
    g_autofree char *redacted = redactor ? pt_redact(redactor, plain->str, (gssize)plain->len) : g_strdup(plain->str);
    return g_strchomp(pt_text_safe(redacted, -1, PT_TEST_MESSAGE_COLUMNS));
}
