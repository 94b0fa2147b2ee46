/* The one model file format: a kind, such as "live", and named sections. See docs/model-files.md. */
#pragma once

#include "learn/learner.h"

typedef struct PtModelFile PtModelFile;

void pt_model_file_free(PtModelFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtModelFile, pt_model_file_free)

/* ---- Writing ---- */

PtModelFile *pt_model_file_new(const char *kind);
/* Lends a new, empty section to write into, with base/bytes.h or pt_classifier_save. */
GByteArray *pt_model_file_add(PtModelFile *file, const char *name);
GBytes *pt_model_file_encode(const PtModelFile *file);
/* Replaces `path` in one step. */
bool pt_model_file_save(const PtModelFile *file, const char *path, GError **error);

/* ---- Reading. Damage gives PT_ERROR_CORRUPT and a later format PT_ERROR_NEWER. ---- */

/* Takes its own reference to `bytes`. Messages call them `origin`. */
PtModelFile *pt_model_file_decode(GBytes *bytes, const char *origin, GError **error);
PtModelFile *pt_model_file_load(const char *path, GError **error);

/* The last of the NULL-terminated `paths` (`--model`; may be NULL) that is of `kind`, else `built_in` (may be NULL).
 * Any path that cannot be read is an error. */
PtModelFile *pt_model_file_pick(const char *kind, const char *const *paths, GBytes *built_in, GError **error);

const char *pt_model_file_kind(const PtModelFile *file);
bool pt_model_file_has(const PtModelFile *file, const char *name);

/* A reader that is valid as long as `file`. It has already failed if there is no such section. */
PtReader pt_model_file_section(const PtModelFile *file, const char *name);

/* After reading a section: reports it as damaged unless pt_reader_done(section). */
bool pt_model_file_check(const PtModelFile *file, const char *name, const PtReader *section, GError **error);

/* Loads a section that pt_classifier_save wrote. Unless `n_features` is 0, it must be a two-class model of exactly
 * that many features. The result does not depend on `file`. */
PtClassifier *pt_model_file_classifier(const PtModelFile *file, const char *name, uint32_t n_features, GError **error);
