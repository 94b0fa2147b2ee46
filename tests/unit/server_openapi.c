#include "harness.h"
#include "server/openapi.h"
#include "server/server.h"

PT_TEST(openapi_describes_every_route_and_no_other)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) document = pt_openapi_new(&error);
    g_assert_no_error(error);
    size_t routes = 0, operations = 0;
    for (const PtApi *const *api = pt_apis(); *api; api++)
        for (const PtRoute *route = (*api)->routes; route && route->method; route++) {
            if (g_str_equal(route->path, "/{file...}"))
                continue;
            if (!pt_openapi_operation(document, route->method, route->path))
                g_test_fail_printf("%s %s is not described", route->method, route->path);
            routes++;
        }
    const char *path = NULL;
    json_t *methods = NULL;
    json_object_foreach(json_object_get(document, "paths"), path, methods) operations += json_object_size(methods);
    g_assert_cmpuint(operations, ==, routes);
}
