/* Optional libraries, opened on first use so that the program starts fast and runs without them.
 *
 *     #define SVM_CALLS(X) X(svm_train) X(svm_predict_values)
 *     typedef PT_OPTIONAL_CALLS(SVM_CALLS) Svm;
 *     static PT_DEFINE_OPTIONAL(open_svm, Svm, PT_LIBRARY_SVM, SVM_CALLS)
 *
 *     const Svm *svm = open_svm(error);
 *     svm->svm_train(...)
 */
#pragma once

#include "base/error.h"

typedef enum {
    PT_LIBRARY_CURL,
    PT_LIBRARY_MICROHTTPD,
    PT_LIBRARY_PQ,
    PT_LIBRARY_SVM,
    PT_LIBRARY_BLAS,
    PT_LIBRARY_LAPACKE,
    PT_LIBRARY_COUNT
} PtLibraryId;

typedef struct {
    const char *file;
    const char *package; /* Debian's */
    const char *purpose;
    const char *headers; /* the packages that the build needs */
    bool built_with;
} PtLibrary;

const PtLibrary *pt_library(PtLibraryId id);

/* For the code that stands in where the build had no headers for a library. */
void pt_library_refuse(PtLibraryId id, GError **error);

/* Fills `calls`, a struct of one function pointer per name, unless `*ready` says that it is filled. Thread-safe.
 * A missing library is PT_ERROR_UNAVAILABLE, with a message that names its package. */
bool pt_library_open(PtLibraryId id, const char *const *names, void *calls, int *ready, GError **error);

#define PT_OPTIONAL_MEMBER(name) __typeof__(name) *(name);
#define PT_OPTIONAL_NAME(name) #name,
#define PT_OPTIONAL_CALLS(CALLS)                                                                                       \
    struct {                                                                                                           \
        CALLS(PT_OPTIONAL_MEMBER)                                                                                      \
    }

#define PT_DEFINE_OPTIONAL(function, Type, id, CALLS)                                                                  \
    const Type *function(GError **error)                                                                               \
    {                                                                                                                  \
        static const char *const names[] = {CALLS(PT_OPTIONAL_NAME) NULL};                                             \
        static Type calls;                                                                                             \
        static int ready;                                                                                              \
        return pt_library_open(id, names, &calls, &ready, error) ? &calls : NULL;                                      \
    }
