#include "app/dashboard/test_list.h"
#include "server/reading.h"

static json_t *load_tests(const PtRequest *request, GError **error)
{
    int64_t limit = pt_request_limit(request, 50, PT_MOST_LISTED_TESTS, error);
    return limit ? pt_test_list_load(pt_request_store(request), pt_request_project(request), limit, error) : NULL;
}

static const PtRoute routes[] = {{"GET", "/api/v1/tests", PT_LOADED(load_tests)}, {0}};

const PtApi pt_api_tests = {.routes = routes};
