/* The few facts about a git checkout that every command needs, read from its files: starting git costs too much. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *top;            /* the work tree's top, or the folder itself outside a checkout */
    char *branch;         /* NULL if detached or unknown */
    char *default_branch; /* origin's HEAD, or NULL */
    char *commit;         /* NULL if unknown */
} PtCheckout;

/* Returns the top of the checkout that holds the absolute path `folder`, else `folder`. */
char *pt_checkout_find_top(const char *folder);

bool pt_is_in_checkout(const char *folder);

PtCheckout *pt_checkout_new(const char *folder);
void pt_checkout_free(PtCheckout *checkout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtCheckout, pt_checkout_free)
