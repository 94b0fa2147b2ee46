#include "learn/tabular/predictions.h"
#include "server/server.h"

#include <string.h>

enum {
    LARGEST_TABLE = 1 << 20
};

static int by_name(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    return strcmp(first, second);
}

/* The state is a GTree of PtPipeline, by the name of each one's file without its extension. */
static void *load_models(PtServer *server, GError **error)
{
    g_autoptr(GTree) models = g_tree_new_full(by_name, NULL, g_free, (GDestroyNotify)pt_pipeline_free);
    for (const char *const *path = pt_server_options(server)->table_models; path && *path; path++) {
        g_autofree char *name = g_filename_display_basename(*path);
        char *dot = strrchr(name, '.');
        if (dot && dot != name)
            *dot = '\0';
        if (g_tree_lookup(models, name)) {
            pt_error_set(error, PT_ERROR_USAGE, "two table models would be called \"%s\"; rename one file", name);
            return NULL;
        }
        PtPipeline *pipeline = pt_pipeline_load(*path, error);
        if (!pipeline)
            return NULL;
        g_tree_insert(models, g_steal_pointer(&name), pipeline);
    }
    return g_steal_pointer(&models);
}

static void free_models(void *models)
{
    g_tree_unref(models);
}

static gboolean describe(void *name, void *model, void *list)
{
    const PtPipeline *pipeline = model;
    json_t *columns = json_array();
    for (guint i = 0; i < pipeline->encoder->inputs->len; i++)
        json_array_append_new(columns, pt_json_text(pt_encoder_input(pipeline->encoder, i)->name));
    json_array_append_new(list, json_pack("{ss so so so}", "name", name, "label", pt_json_text(pipeline->label),
                                          "classes", pt_json_texts(pipeline->classes->names), "columns", columns));
    return FALSE;
}

static bool list_models(PtRequest *request, G_GNUC_UNUSED GError **error)
{
    json_t *models = json_array();
    g_tree_foreach(pt_request_state(request), describe, models);
    return pt_reply_json(request, 200, json_pack("{so}", "models", models));
}

typedef struct {
    const PtPipeline *pipeline;
    GBytes *table;
    unsigned reasons;
} Question;

static bool write_predictions(PtOutput *out, const void *data, GError **error)
{
    const Question *question = data;
    g_autoptr(PtTableReader) reader = pt_table_reader_open_bytes("the request", question->table, NULL, error);
    return reader && pt_predictions_of_table(question->pipeline, reader, &(PtTableRules){.threads = 1},
                                             question->reasons, out, error);
}

static bool predict(PtRequest *request, GError **error)
{
    const PtPipeline *pipeline = g_tree_lookup(pt_request_state(request), pt_request_path(request, "model"));
    int64_t reasons = 3;
    if (!pipeline)
        return pt_fail(error, PT_ERROR_NOT_FOUND, "the server has no model \"%s\"; start it with --table-model FILE",
                       pt_request_path(request, "model"));
    if (!pt_request_integer(request, "reasons", 0, 100, &reasons, error))
        return false;
    /* Not compressed, so that the limit holds for the table itself. */
    size_t length = 0;
    const char *body = g_bytes_get_data(pt_request_body(request), &length);
    if (!length || !g_utf8_validate_len(body, length, NULL))
        return pt_fail(error, PT_ERROR_INPUT, "send the rows as JSON or CSV, in UTF-8 and not compressed");
    Question question = {pipeline, pt_request_body(request), (unsigned)reasons};
    GBytes *reply = pt_output_capture(PT_FORMAT_JSON, write_predictions, &question, error);
    if (g_error_matches(*error, PT_ERROR, PT_ERROR_NOT_FOUND)) /* a column, and not the model */
        (*error)->code = PT_ERROR_INPUT;
    return reply && pt_reply_bytes(request, 200, "application/json", reply);
}

static const PtRoute routes[] = {
    {"GET", "/api/v1/models", .handle = list_models},
    {"POST", "/api/v1/models/{model}/predict", PT_ACCESS_READ, PT_LANE_SLOW, LARGEST_TABLE, .handle = predict},
    {0},
};

const PtApi pt_api_models = {routes, load_models, free_models};
