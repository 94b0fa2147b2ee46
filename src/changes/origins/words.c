#include "changes/origins/words.h"

enum {
    MIN_NAME = 3,
    STEM = 5,
    MAX_WORDS = 96,
    MIN_HASH_DIGITS = 6,
};

static inline bool is_name_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_';
}

PtSlice pt_next_name(PtSlice *text)
{
    PtSlice name;
    do {
        while (text->at < text->end && !is_name_byte(*text->at))
            text->at++;
        name.at = text->at;
        while (text->at < text->end && is_name_byte(*text->at))
            text->at++;
        name.end = text->at;
    } while (name.at < name.end && pt_slice_length(name) < MIN_NAME);
    return name;
}

uint32_t pt_name_hash(PtSlice name)
{
    uint32_t hash = 0;
    for (; name.at < name.end; name.at++)
        hash = hash * 31 + ((uint8_t)*name.at | 0x20);
    return (hash ^ hash >> 15) * 0x9e3779b1U;
}

bool pt_word_list_contain(const GArray *words, uint32_t word)
{
    unsigned found = 0;
    for (guint i = 0; i < words->len; i++)
        found |= g_array_index(words, uint32_t, i) == word;
    return found;
}

static void each_word(PtSlice text, void (*add)(void *set, uint32_t word), void *set)
{
    for (PtSlice name; pt_slice_length(name = pt_next_name(&text));) {
        if (memchr(name.at, '_', pt_slice_length(name)) || pt_slice_length(name) > 2 * (size_t)STEM)
            add(set, pt_name_hash(name));
        while (name.at < name.end) {
            PtSlice part = pt_slice_take_run(&name, G_ASCII_ALNUM);
            pt_slice_skip(&name, "_");
            if (pt_slice_length(part) >= MIN_NAME)
                add(set, pt_name_hash((PtSlice){part.at, part.at + MIN(pt_slice_length(part), STEM)}));
        }
    }
}

static void add_to_list(void *set, uint32_t word)
{
    GArray *words = set;
    if (words->len < MAX_WORDS && !pt_word_list_contain(words, word))
        g_array_append_val(words, word);
}

static void add_to_sketch(void *set, uint32_t word)
{
    ((PtWordSketch *)set)->bits[word >> 28] |= UINT64_C(1) << (word >> 22 & 63);
}

void pt_word_list_add(GArray *words, PtSlice text)
{
    if (words->len < MAX_WORDS)
        each_word(text, add_to_list, words);
}

void pt_sketch_add(PtWordSketch *sketch, PtSlice text)
{
    each_word(text, add_to_sketch, sketch);
}

static bool may_name_a_commit(PtSlice paragraph)
{
    for (PtSlice name; pt_slice_length(name = pt_next_name(&paragraph));) {
        PtSlice rest = name;
        if (pt_slice_length(pt_slice_take_run(&rest, G_ASCII_XDIGIT)) >= MIN_HASH_DIGITS ||
            pt_slice_is_any(name,
                            (const char *const[]){"revert", "reverts", "reapply", "fixup", "squash", "signed", NULL}) ||
            (pt_slice_is(name, "fixes") && pt_slice_peek(paragraph, 0) == ':'))
            return true;
    }
    return false;
}

GArray *pt_blind_words(const char *message)
{
    GArray *words = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (const char *end; *message; message = end + strspn(end, "\n")) {
        end = strstr(message, "\n\n");
        end = end ? end : strchr(message, '\0');
        if (!may_name_a_commit((PtSlice){message, end}))
            pt_word_list_add(words, (PtSlice){message, end});
    }
    return words;
}
