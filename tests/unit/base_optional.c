#include "base/optional.h"
#include "harness.h"

#include <libsvm/svm.h>
#include <string.h>

#define SVM_CALLS(X) X(svm_get_nr_class)
typedef PT_OPTIONAL_CALLS(SVM_CALLS) Svm;
static PT_DEFINE_OPTIONAL(open_svm, Svm, PT_LIBRARY_SVM, SVM_CALLS)

PT_TEST(calls_reach_the_library)
{
    const Svm *svm = open_svm(NULL);
    g_assert_nonnull(svm);
    g_assert_cmpint(svm->svm_get_nr_class(&(struct svm_model){.nr_class = 3}), ==, 3);
}

PT_TEST(a_missing_call_names_the_package)
{
    g_autoptr(GError) error = NULL;
    void *call = NULL;
    int ready = 0;
    g_assert_false(pt_library_open(PT_LIBRARY_SVM, (const char *[]){"no_such_call", NULL}, &call, &ready, &error));
    g_assert_error(error, PT_ERROR, PT_ERROR_UNAVAILABLE);
    g_assert_nonnull(strstr(error->message, "libsvm3"));
}
