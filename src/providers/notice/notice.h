/* A verdict as it is delivered: words only, so that a channel needs to know nothing of runs or models.
 *
 * Our own words and others' text are kept apart. Others' text is redacted, one line each and safe for a terminal; a
 * channel must still keep it from acting as markup. */
#pragma once

#include "base/output.h"

/* In the order in which a run may pass through them. */
typedef enum {
    PT_NOTICE_RUNNING,
    PT_NOTICE_WARNING, /* likely to fail */
    PT_NOTICE_CANCELLED,
    PT_NOTICE_PASSED,
    PT_NOTICE_FAILED,
} PtNoticeState;

typedef struct {
    char *title;      /* ours */
    GPtrArray *lines; /* others' */
} PtNoticeSection;

/* A cause, at the source line that the log names. */
typedef struct {
    char *file;    /* from the top of the repository, or NULL */
    unsigned line; /* 0 if unknown */
    char *message; /* others'; may have several lines */
    uint64_t fingerprint;
} PtNoticePlace;

typedef struct {
    PtNoticeState state;
    char *job;        /* others' */
    uint64_t job_key; /* of its whole name */
    char *headline;   /* ours; follows the job's name, as in "failed: your change" */
    char *reason;     /* ours; the main evidence in a sentence, or NULL */
    char *key_line;   /* others', or NULL */
    GPtrArray *sections, *places;
    /* These are fit to stand in any markup, or NULL. */
    char *url;                   /* the run in the CI system */
    char *page;                  /* the run on the team's server */
    char *commit, *pull_request; /* or NULL */
    int64_t started_at;
    json_t *document; /* the whole verdict, for programs */
} PtNotice;

PtNotice *pt_notice_new(void);
void pt_notice_free(PtNotice *notice);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtNotice, pt_notice_free)

/* "running", "warning", "cancelled", "passed" or "failed". */
const char *pt_notice_state_name(PtNoticeState state);

static inline bool pt_notice_is_bad(const PtNotice *notice)
{
    return notice->state == PT_NOTICE_WARNING || notice->state == PT_NOTICE_FAILED;
}

/* Others' text as a notice holds it, cut to `width` columns. NULL for NULL. */
char *pt_notice_quote(const char *text, size_t width);

/* An address as a notice holds it. NULL unless it is a plain web address. */
char *pt_notice_address(const char *url);

/* Starts a section; the lines added next go into it. */
void pt_notice_add_section(PtNotice *notice, const char *format, ...) G_GNUC_PRINTF(2, 3);
void pt_notice_add_line(PtNotice *notice, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Takes over `file`. */
void pt_notice_add_place(PtNotice *notice, char *file, unsigned line, const char *message, uint64_t fingerprint);

/* Appends the section's lines, each after `margin`: as many as fit in `room` bytes, then a count of the rest. */
void pt_notice_append_lines(const PtNoticeSection *section, const char *margin, size_t room, GString *out);

/* Appends the notice for a terminal. */
void pt_notice_render_text(const PtNotice *notice, GString *out);
