#include "desk.h"

#include "server/core/core.h"
#include "server/follow/keeper.h"
#include "server/follow/places.h"

#define FOLLOWED "https://ci.invalid/"

/* The linker puts these in place of what would start a thread. */
void __wrap_pt_events_publish(PtServer *server, const char *project, const char *name, json_t *data);
const GPtrArray *__wrap_pt_keeper_places(const PtKeeper *keeper);
bool __wrap_pt_keeper_add(PtKeeper *keeper, PtStore *store, const char *project, const char *address,
                          const char *default_branch, GError **error);

/* And this in place of a promise that only PostgreSQL uses, and that a transaction may not make. */
void __wrap_pt_store_confine(PtStore *store, const char *project);

extern const PtApi pt_api_models;

static PtServer desk;
static PtStore *desk_store;
static GPtrArray *places;
static const char *query;

void __wrap_pt_events_publish(G_GNUC_UNUSED PtServer *server, G_GNUC_UNUSED const char *project,
                              G_GNUC_UNUSED const char *name, json_t *data)
{
    json_decref(data);
}

void __wrap_pt_store_confine(G_GNUC_UNUSED PtStore *store, G_GNUC_UNUSED const char *project)
{
}

const GPtrArray *__wrap_pt_keeper_places(G_GNUC_UNUSED const PtKeeper *keeper)
{
    return places;
}

bool __wrap_pt_keeper_add(G_GNUC_UNUSED PtKeeper *keeper, G_GNUC_UNUSED PtStore *store, const char *project,
                          const char *address, G_GNUC_UNUSED const char *default_branch, G_GNUC_UNUSED GError **error)
{
    g_assert_true(g_str_has_prefix(address, FOLLOWED) && pt_places_hold(places, project, address));
    return true;
}

static const union MHD_ConnectionInfo *describe_connection(G_GNUC_UNUSED struct MHD_Connection *wire,
                                                           G_GNUC_UNUSED enum MHD_ConnectionInfoType type, ...)
{
    static const union MHD_ConnectionInfo nothing = {.socket_context = NULL};
    return &nothing;
}

static int list_parameters(G_GNUC_UNUSED struct MHD_Connection *wire, enum MHD_ValueKind kind, MHD_KeyValueIterator add,
                           void *pairs)
{
    add(pairs, kind, "project", PT_SAMPLE_PROJECT);
    for (PtSlice rest = {query, query + strlen(query)}; rest.at < rest.end;) {
        g_autofree char *name = pt_fuzz_take(&rest, "="), *value = pt_fuzz_take(&rest, "&");
        add(pairs, kind, name, value);
    }
    return 0;
}

static const char *find_no_header(G_GNUC_UNUSED struct MHD_Connection *wire, G_GNUC_UNUSED enum MHD_ValueKind kind,
                                  G_GNUC_UNUSED const char *name)
{
    return NULL;
}

static struct MHD_Response *drop_reply(G_GNUC_UNUSED size_t size, G_GNUC_UNUSED void *bytes,
                                       MHD_ContentReaderFreeCallback release, void *owner)
{
    release(owner);
    return NULL;
}

static void note_warning(const char *message)
{
    g_debug("%s", message);
}

static void set_up(void)
{
    static const PtMhd mhd = {.MHD_get_connection_info = describe_connection,
                              .MHD_get_connection_values = list_parameters,
                              .MHD_lookup_connection_value = find_no_header,
                              .MHD_create_response_from_buffer_with_free_callback_cls = drop_reply};
    static const char *models[2];
    static const PtServerOptions options = {.table_models = models, .warn = note_warning};
    g_autoptr(GBytes) model = pt_sample_table_model(&pt_learner_tree, "bug");
    models[0] = pt_fuzz_write("bugs.model", model);
    desk = (PtServer){.options = &options,
                      .mhd = &mhd,
                      .states = g_ptr_array_new(),
                      .warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                      .metrics = g_ptr_array_new()};
    for (const PtApi *const *api = pt_apis(); *api; api++)
        g_ptr_array_add(desk.states, *api == &pt_api_models ? (*api)->start(&desk, NULL) : NULL);
    places = pt_places_parse((const char *[]){PT_SAMPLE_PROJECT "=" FOLLOWED, NULL}, NULL);
    desk_store = pt_store_open("", PT_STORE_UPDATE, NULL);
    pt_sample_fill_store(desk_store);
}

PtStore *pt_desk_open(PtTransaction **undo)
{
    if (!desk_store)
        set_up();
    *undo = pt_store_begin(desk_store, NULL);
    g_assert_nonnull(*undo);
    return desk_store;
}

/* The others need the server's own threads. */
static bool is_served(const PtRoute *route)
{
    return route->lane != PT_LANE_NETWORK && route->access != PT_ACCESS_PUBLIC;
}

unsigned pt_desk_ask(const char *request_line, GBytes *body)
{
    PtSlice rest = {request_line, request_line + strlen(request_line)};
    g_autofree char *method = pt_fuzz_take(&rest, " "), *path = pt_fuzz_take(&rest, "?");
    g_autoptr(GError) error = NULL;
    query = rest.at;
    PtRequest *request = pt_request_new(&desk, NULL);
    request->open = true;
    request->token = &(PtToken){.name = (char *)"fuzz"};
    request->store = desk_store;
    request->body = body ? g_bytes_ref(body) : g_bytes_new(NULL, 0);
    if (pt_router_find(request, method, path) && is_served(request->route) &&
        !request->route->handle(request, &error)) {
        pt_fuzz_check_refusal(false, error);
        pt_reply_error(request, error);
    }
    unsigned status = request->status;
    request->token = NULL;
    pt_request_unref(request);
    return status;
}

void pt_desk_read_all(void)
{
    static const char *const pages[] = {"projects",
                                        "runs",
                                        "jobs",
                                        "failures",
                                        "tests",
                                        "changes",
                                        "hotspots",
                                        "defects",
                                        "defects/search?q=crash+total",
                                        ("runs/" PT_SAMPLE_RUN),
                                        ("runs/" PT_SAMPLE_RUN "/lines?from=2"),
                                        ("runs/" PT_SAMPLE_RUN "/search?q=e"),
                                        ("runs/" PT_SAMPLE_RUN "/log")};
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++) {
        g_autofree char *request_line = g_strconcat("GET /api/v1/", pages[i], NULL);
        pt_desk_ask(request_line, NULL);
    }
}
