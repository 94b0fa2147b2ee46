/* Replaces secrets by "***" in a stream of text. Every LF is kept, so line numbers stay true, and
 * the result does not depend on how the stream is split into blocks. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

#define PT_REDACTED "***"

typedef struct PtRedactor PtRedactor;

/* Receives the next piece of redacted text, valid only during the call. */
typedef void (*PtByteSink)(const char *bytes, size_t size, void *context);

/* `environment` holds NAME=VALUE strings and ends with NULL, as from g_get_environ(); it may be
 * NULL. The values of its secret-looking variables are hidden, besides the built-in shapes.
 * A redactor serves one stream and one thread at a time. */
PtRedactor *pt_redactor_new(const char *const *environment);
/* The same for this process's environment. */
PtRedactor *pt_redactor_new_from_environment(void);
/* For a second stream of the same job, on the same thread: the two share the secrets that either
 * knows or learns. Free it before `first`. */
PtRedactor *pt_redactor_new_sibling(PtRedactor *first);
void pt_redactor_free(PtRedactor *redactor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtRedactor, pt_redactor_free)

/* Hides `value` from now on: each of its lines, and its base64 and URL-encoded forms. */
void pt_redactor_add_secret(PtRedactor *redactor, const char *value);

/* Tells `sink` (NULL for none) each value that an ::add-mask:: line teaches this redactor or a later sibling. */
typedef void (*PtMaskSink)(const char *value, void *context);
void pt_redactor_on_mask(PtRedactor *redactor, PtMaskSink sink, void *context);

/* Hands on every complete line before it returns, in few large pieces. An unfinished line is held
 * back, since it may end in half a secret, unless it is very long. */
void pt_redactor_feed(PtRedactor *redactor, const void *bytes, size_t size, PtByteSink sink, void *context);

/* Ends the stream: hands on what was held back. Secrets learnt from it stay known. */
void pt_redactor_finish(PtRedactor *redactor, PtByteSink sink, void *context);

/* Lends a redacted copy of the held-back line until the next call on the redactor. To analyse an
 * unfinished line, scan this with a spare scanner. A secret that has only begun is hidden too. */
const char *pt_redactor_peek(PtRedactor *redactor, size_t *size);

/* Replaces an owned string, unless it is NULL, by its redacted copy. */
void pt_redact_owned(PtRedactor *redactor, char **text);

/* Returns a redacted, NUL-terminated copy of `text` (`length` -1: up to its NUL), owned by the
 * caller. It does not disturb a stream in progress. */
char *pt_redact(PtRedactor *redactor, const char *text, gssize length);
