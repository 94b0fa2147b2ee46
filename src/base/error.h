/* The one error domain. A message names the file, the line and the remedy. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PT_ERROR (pt_error_quark())

typedef enum {
    PT_ERROR_USAGE,       /* the command line or a setting is wrong */
    PT_ERROR_INPUT,       /* a user's file is malformed or ambiguous */
    PT_ERROR_LIMIT,       /* input is past a stated limit */
    PT_ERROR_NOT_FOUND,   /* no such run, job, column or commit */
    PT_ERROR_CORRUPT,     /* a store or model file is damaged */
    PT_ERROR_NEWER,       /* a store or model file comes from a later release */
    PT_ERROR_BUSY,        /* locked; trying again may work */
    PT_ERROR_DENIED,      /* a token is missing or lacks a right */
    PT_ERROR_SYSTEM,      /* a system call or another program failed */
    PT_ERROR_UNAVAILABLE, /* an optional library or a service is missing */
} PtErrorCode;

GQuark pt_error_quark(void);

void pt_error_set(GError **error, PtErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Whether a later try may work: something is busy or out of reach. `error` may be NULL. */
bool pt_error_may_pass(const GError *error);

/* What to do about a value of errno, after "; ". Empty where nothing general can be said. */
const char *pt_errno_remedy(int cause);

/* Sets PT_ERROR_SYSTEM to the message followed by ": ", the text of errno and its remedy. */
void pt_error_set_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For `return pt_fail(...)`. Macros, so that the compiler and the analyser see the `false`. */
#define pt_fail(error, code, ...) (pt_error_set(error, code, __VA_ARGS__), false)
#define pt_fail_errno(error, ...) (pt_error_set_errno(error, __VA_ARGS__), false)
