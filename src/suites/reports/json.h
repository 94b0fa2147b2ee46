/* A forgiving pull parser for JSON reports. jansson needs the whole document in memory, and refuses it for one NUL,
 * stray byte or half a surrogate pair in a test's output. */
#pragma once

#include "suites/reports/input.h"

/* Set `input`; the rest starts zeroed. After a fault every call acts as at the end. */
typedef struct {
    PtInput *input;
    bool failed;
    char key[48]; /* of the current member; cut if longer */
} PtJson;

/* If the next value starts with `bracket`, moves into it; otherwise passes over that value. */
bool pt_json_enter(PtJson *json, char bracket);
/* Inside an object: reads the next key, or leaves the object. The caller must then read or skip the value. */
bool pt_json_next_member(PtJson *json);
/* Inside an array: whether a value follows; otherwise leaves the array. */
bool pt_json_next_item(PtJson *json);
/* Appends a string, a number or a boolean as text. Of an array it appends those items, with " > " between them. */
void pt_json_read_text(PtJson *json, GString *out);
void pt_json_skip(PtJson *json);

#define PT_JSON_MAX_FIELDS 16

/* The members that a format wants of one object. */
typedef struct {
    const char *const *paths; /* such as "title" or "err.message"; ends with NULL */
    GString *values[PT_JSON_MAX_FIELDS];
} PtJsonRecord;

PtJsonRecord pt_json_record(const char *const *paths);
void pt_json_record_clear(PtJsonRecord *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PtJsonRecord, pt_json_record_clear)

/* Reads the next value. Missing members are empty. False unless it is a whole object. */
bool pt_json_read_record(PtJson *json, PtJsonRecord *record);

static inline PtSlice pt_json_field(const PtJsonRecord *record, int field)
{
    return pt_slice_of(record->values[field]);
}

static inline bool pt_json_field_is(const PtJsonRecord *record, int field, const char *text)
{
    return strcmp(record->values[field]->str, text) == 0;
}

/* NAN unless the field is a number. */
double pt_json_field_number(const PtJsonRecord *record, int field);
