/* The families that a test belongs to, from its name. New tests inherit from them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    PT_FAMILY_FUNCTION, /* all cases of a function, whatever numbers and ids their names hold */
    PT_FAMILY_FILE,
    PT_FAMILY_FOLDER,
    PT_FAMILY_LEVELS
} PtFamilyLevel;

typedef struct {
    uint64_t keys[PT_FAMILY_LEVELS]; /* 0 for none */
    /* It has a number and no file, as in "TC-1234". Its families are then ever wider ranges of numbers. */
    bool numbered;
} PtFamilyKeys;

/* `file` may be NULL. */
PtFamilyKeys pt_family_keys(const char *name, const char *file);
