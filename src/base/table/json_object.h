/* Walks one JSON object in place and names each value by its path. Building a jansson tree per row took most of the
 * time of a load, and lost the digits of long identifiers. Private to base/table. */
#pragma once

#include "base/table/reader.h"

#define PT_JSON_MAX_PATH 1024

typedef struct {
    /* Called for each member that is not an object. Strings are decoded, arrays are compact JSON, and null, NaN and []
     * are empty. The byte after the cell may be overwritten once the walk has ended. Returns a fault, or NULL. */
    const char *(*visit)(const char *path, PtCell cell, void *data);
    void *data;
    const char *fault; /* set by a walk that fails */
    int lines;         /* line feeds passed */
} PtJsonWalk;

/* The caller has checked the depth of nesting. `end` and a few bytes after it can be read. */
bool pt_json_walk_object(PtJsonWalk *walk, char *start, const char *end);
