/* A report's text as terms. Unlike learn/text_features.h it keeps numbers, which name versions and error codes, and
 * knows where each term stands, to show the words that matched. */
#pragma once

#include "defects/defect.h"

#include <stdint.h>

/* Stored indexes and models hold these hashes. Raise it when they change, and both are built again. */
#define PT_TERMS_VERSION 2

typedef enum {
    PT_TERM_WORD, /* a stem; an identifier gives itself and its parts */
    PT_TERM_PAIR, /* two words in a row */
    PT_TERM_GRAM, /* three letters of the title */
} PtTermKind;

typedef struct {
    uint32_t hash;
    uint16_t start; /* of its first use: in the title if it stands there, else in the description */
    uint8_t length;
    uint8_t kind;
    uint8_t in_title, in_body, in_errors; /* counts; the last within stack traces and error lines */
    uint8_t rarity;                       /* from 0 to 255, once pt_defect_index_note_rarities has run */
} PtTerm;

typedef struct {
    uint32_t count;
    PtTerm items[]; /* by rising hash */
} PtTerms;

/* Reads the first 512 bytes of the title and 16 KB of the description. Free it with g_free. */
PtTerms *pt_terms_new(const PtDefect *defect);

/* The term as the report spells it. */
char *pt_term_text(const PtTerm *term, const PtDefect *defect);

/* 1 + ln(count), and 0 for 0. */
static inline float pt_term_damp(unsigned count)
{
    static const float few[] = {0, 1, 1.693F, 2.099F, 2.386F, 2.609F, 2.792F, 2.946F, 3.079F};
    return few[MIN(count, G_N_ELEMENTS(few) - 1)];
}

/* How strongly the report uses it. */
static inline float pt_term_strength(const PtTerm *term)
{
    return pt_term_damp(term->in_body) + (float)(2 * (term->in_title > 0));
}

/* Its weight in plain TF-IDF, which is the baseline. */
static inline float pt_term_plain_weight(const PtTerm *term, float rarity)
{
    return term->kind == PT_TERM_WORD ? rarity * pt_term_damp(term->in_title + term->in_body) : 0;
}
