/* What the .gitattributes files of HEAD say about who wrote a file. `git check-attr` cannot read them from a commit
 * before version 2.40, and would add the user's own. */
#pragma once

#include "git/repo.h"

typedef enum {
    PT_ATTRIBUTE_VENDORED,  /* linguist-vendored */
    PT_ATTRIBUTE_GENERATED, /* linguist-generated */
    PT_ATTRIBUTE_COUNT
} PtAttribute;

typedef struct PtAttributes PtAttributes;

PtAttributes *pt_attributes_read(const PtRepo *repo, GError **error);
void pt_attributes_free(PtAttributes *attributes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtAttributes, pt_attributes_free)

/* Changes when the rules do. */
uint64_t pt_attributes_digest(const PtAttributes *attributes);

/* `guess` where no rule says. Thread-safe. */
bool pt_attributes_hold(const PtAttributes *attributes, PtAttribute attribute, const char *path, bool guess);
