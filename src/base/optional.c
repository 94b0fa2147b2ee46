#include "base/optional.h"

#include "library_list.h"

#include <dlfcn.h>
#include <string.h>

const PtLibrary *pt_library(PtLibraryId id)
{
    static const PtLibrary libraries[PT_LIBRARY_COUNT] = {
        [PT_LIBRARY_CURL] = {"libcurl.so.4", "libcurl4", "reaching other services", "libcurl4-openssl-dev",
                             PT_WITH_CURL},
        [PT_LIBRARY_MICROHTTPD] = {"libmicrohttpd.so.12", "libmicrohttpd12", "serving", "libmicrohttpd-dev",
                                   PT_WITH_MICROHTTPD},
        [PT_LIBRARY_PQ] = {"libpq.so.5", "libpq5", "a PostgreSQL store", "libpq-dev", PT_WITH_PQ},
        [PT_LIBRARY_SVM] = {"libsvm.so.3", "libsvm3", "training a kernel SVM", "libsvm-dev", PT_WITH_SVM},
        [PT_LIBRARY_BLAS] = {"libopenblas.so.0", "libopenblas0", "matrix arithmetic",
                             "libopenblas-dev and liblapacke-dev", PT_WITH_BLAS},
        [PT_LIBRARY_LAPACKE] = {"liblapacke.so.3", "liblapacke", "matrix decomposition",
                                "libopenblas-dev and liblapacke-dev", PT_WITH_BLAS},
    };
    return &libraries[id];
}

void pt_library_refuse(PtLibraryId id, GError **error)
{
    const PtLibrary *library = pt_library(id);
    pt_error_set(error, PT_ERROR_UNAVAILABLE, "%s was left out of this build; install %s, and build Portent anew",
                 library->purpose, library->headers);
}

static bool resolve(const PtLibrary *library, const char *const *names, char *calls, GError **error)
{
    void *handle = dlopen(library->file, RTLD_NOW | RTLD_LOCAL);
    bool found = handle != NULL;
    for (size_t i = 0; found && names[i]; i++) {
        void *address = dlsym(handle, names[i]);
        memcpy(calls + i * sizeof address, &address, sizeof address);
        found = address != NULL;
    }
    return found || pt_fail(error, PT_ERROR_UNAVAILABLE, "%s needs %s; install the package %s (%s)", library->purpose,
                            library->file, library->package, dlerror());
}

bool pt_library_open(PtLibraryId id, const char *const *names, void *calls, int *ready, GError **error)
{
    static GMutex lock;
    if (g_atomic_int_get(ready))
        return true;
    g_mutex_lock(&lock);
    bool opened = g_atomic_int_get(ready) || resolve(pt_library(id), names, calls, error);
    g_atomic_int_set(ready, opened);
    g_mutex_unlock(&lock);
    return opened;
}
