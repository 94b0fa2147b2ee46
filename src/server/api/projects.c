#include "app/dashboard/run_list.h"
#include "server/reading.h"

static json_t *load_projects(const PtRequest *request, GError **error)
{
    g_autoptr(json_t) all = pt_projects_describe(pt_request_store(request), error);
    if (!all)
        return NULL;
    json_t *shown = json_array();
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_t *project = json_array_get(all, i);
        const char *name = pt_json_string_at(project, "name");
        json_object_set_new(project, "can_write", json_boolean(pt_request_may(request, name, PT_ACCESS_WRITE)));
        if (pt_request_may(request, name, PT_ACCESS_READ))
            json_array_append(shown, project);
    }
    return json_pack("{so}", "projects", shown);
}

static const PtRoute routes[] = {{"GET", "/api/v1/projects", PT_ACCESS_SIGNED_IN, PT_LOADED(load_projects)}, {0}};

const PtApi pt_api_projects = {.routes = routes};
