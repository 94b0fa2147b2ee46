/* The tokens of a store. Only their SHA-256 is kept: 256 random bits need no slower hash. */
#pragma once

#include "store/store.h"

#define PT_ALL_PROJECTS "*"

/* The numbers are stored. */
typedef enum {
    PT_RIGHT_READ,
    PT_RIGHT_WRITE,
    PT_RIGHT_BRANCHES, /* reads, and adds runs and test results that are not the default branch's */
} PtRight;

typedef struct {
    char *hash, *name;
    GPtrArray *projects; /* names, or PT_ALL_PROJECTS alone */
    PtRight right;
    int64_t created_at, revoked_at; /* seconds since 1970; 0 if it is in force */
} PtToken;

PtToken *pt_token_ref(PtToken *token);
void pt_token_unref(PtToken *token);

char *pt_token_hash(const char *secret);
bool pt_token_allows(const PtToken *token, const char *project, bool write);

/* Returns the secret, which cannot be had again. */
char *pt_token_create(PtStore *store, const char *name, const char *const *projects, PtRight right, GError **error);
bool pt_token_revoke(PtStore *store, const char *name, GError **error);

/* Of PtToken, the oldest first, with those that were revoked. */
GPtrArray *pt_tokens_load(PtStore *store, GError **error);
