#include "suites/order/families.h"

#include "base/slice.h"
#include "suites/names.h"

#include <xxhash.h>

enum {
    MAX_SERIAL_DIGITS = 6, /* longer numbers are times or random */
    MIN_ID_LENGTH = 6
};

/* Leaves out numbers, and the whole of a word that may be a hash or a part of a UUID. */
static uint64_t hash_shape(PtSlice name)
{
    char shape[1024];
    size_t length = 0;
    name.end = name.at + MIN(pt_slice_length(name), sizeof shape);
    bool after_id = false;
    while (name.at < name.end) {
        PtSlice word = pt_slice_take_run(&name, G_ASCII_ALNUM);
        PtSlice rest = word;
        pt_slice_take(&rest, "0x");
        pt_slice_take_run(&rest, G_ASCII_XDIGIT);
        after_id = rest.at == rest.end && (after_id || pt_slice_length(word) >= MIN_ID_LENGTH);
        for (const char *at = word.at; at < word.end && !after_id; at++)
            if (!g_ascii_isdigit(*at))
                shape[length++] = *at;
        if (name.at < name.end)
            shape[length++] = *name.at++;
    }
    return XXH3_64bits(shape, length);
}

PtFamilyKeys pt_family_keys(const char *name, const char *file)
{
    size_t length = strlen(name);
    PtSlice prefix = {name, name + length};
    size_t digits = pt_slice_length(pt_slice_take_last_run(&prefix, G_ASCII_DIGIT));
    PtFamilyKeys family = {.numbered = !file && digits > 0 && digits <= MAX_SERIAL_DIGITS};
    if (family.numbered) {
        uint64_t number = g_ascii_strtoull(prefix.end, NULL, 10);
        for (unsigned level = 0; level < PT_FAMILY_LEVELS; level++)
            family.keys[level] =
                XXH3_64bits_withSeed(name, length - digits, (number >> (2 * level + 2)) * 4 + level + 1);
        return family;
    }
    family.keys[PT_FAMILY_FUNCTION] = hash_shape((PtSlice){name, name + pt_test_function_length(name, length)});
    if (file) {
        const char *slash = strrchr(file, '/');
        family.keys[PT_FAMILY_FILE] = XXH3_64bits(file, strlen(file)) + PT_FAMILY_FILE;
        family.keys[PT_FAMILY_FOLDER] = XXH3_64bits(file, slash ? (size_t)(slash - file) : 0) + PT_FAMILY_FOLDER;
    }
    return family;
}
