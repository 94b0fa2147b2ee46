/* Turns a report's text into what may be stored: redacted, valid UTF-8, on one line and short. */
#pragma once

#include "base/redact.h"
#include "base/slice.h"

#define PT_TEST_MAX_NAME_BYTES 1024
#define PT_TEST_MESSAGE_COLUMNS 300

/* Replaces control characters and bytes that are not UTF-8. Returns whether there were any of the latter. */
bool pt_test_name_mend(GString *name);

/* Returns a mended name, redacted (unless `redactor` is NULL) and within the limit. One that is cut ends in a hash, so
 * that it stays distinct. */
char *pt_test_name_to_store(PtRedactor *redactor, const char *name);

/* Whether pt_test_name_to_store would redact any of `names`, which are one to a line. */
bool pt_test_names_hold_secret(PtRedactor *redactor, const GString *names);

/* Returns the start of a failure's message, or NULL if it has none. */
char *pt_test_message_to_store(PtRedactor *redactor, PtSlice message);
