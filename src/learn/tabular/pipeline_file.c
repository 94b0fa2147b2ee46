/* A pipeline as sections of a model file. See docs/model-files.md. */
#include "learn/tabular/pipeline.h"

static void write_decision(const PtPipeline *pipeline, GByteArray *out)
{
    pt_put_f32(out, pipeline->threshold);
    pt_put_varint(out, pipeline->balanced);
    for (unsigned i = 0; i < pipeline->calibrations->len; i++) {
        pt_put_varint(out, pipeline->calibrations->pdata[i] != NULL);
        if (pipeline->calibrations->pdata[i])
            pt_calibration_save(pipeline->calibrations->pdata[i], out);
    }
    for (unsigned label = 0; label < pipeline->classes->names->len; label++)
        pt_put_f64(out, pipeline->shares[label]);
}

static void read_decision(PtPipeline *pipeline, PtReader *in)
{
    uint32_t n_classes = pipeline->classes->names->len;
    pipeline->threshold = pt_get_f32(in);
    pipeline->balanced = pt_get_index(in, 2);
    for (uint32_t i = 0; i < pt_output_count(n_classes); i++)
        g_ptr_array_add(pipeline->calibrations, pt_get_index(in, 2) ? pt_calibration_load(in) : NULL);
    pipeline->shares = g_new(double, n_classes + 1);
    for (uint32_t label = 0; label < n_classes; label++)
        pipeline->shares[label] = pt_get_f64(in);
}

static void write_columns(const PtPipeline *pipeline, GByteArray *out)
{
    pt_put_string(out, pipeline->label);
    pt_classes_save(pipeline->classes, out);
    pt_put_varint(out, g_strv_length(pipeline->derive));
    for (char **text = pipeline->derive; *text; text++)
        pt_put_string(out, *text);
    pt_encoder_save(pipeline->encoder, out);
}

static void read_columns(PtPipeline *pipeline, PtReader *in)
{
    pipeline->label = pt_get_string(in);
    pipeline->classes = pt_classes_load(in);
    size_t count = pt_get_count(in, 1);
    pipeline->derive = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        pipeline->derive[i] = pt_get_string(in);
    pipeline->encoder = pt_encoder_load(in);
}

static void write_training(const PtPipeline *pipeline, GByteArray *out)
{
    pt_put_varint(out, pipeline->n_rows);
    pt_put_string(out, pipeline->params);
    pt_put_string(out, pipeline->resampler);
    pt_put_varint(out, pipeline->trial.n_rows);
    pt_put_f64(out, pipeline->trial.auc);
    pt_put_varint(out, pipeline->trial.newest);
    pt_put_varint(out, pipeline->spreads->len > 0);
    for (unsigned i = 0; i < pipeline->spreads->len; i++)
        pt_spread_save(&g_array_index(pipeline->spreads, PtSpread, i), out);
}

static void read_training(PtPipeline *pipeline, PtReader *in)
{
    pipeline->n_rows = pt_get_varint(in);
    pipeline->params = pt_get_string(in);
    pipeline->resampler = pt_get_string(in);
    pipeline->trial.n_rows = pt_get_varint(in);
    pipeline->trial.auc = pt_get_f64(in);
    pipeline->trial.newest = pt_get_index(in, 2);
    for (unsigned left = pt_get_index(in, 2) ? pipeline->encoder->inputs->len : 0; left > 0; left--) {
        PtSpread spread = pt_spread_load(in);
        g_array_append_val(pipeline->spreads, spread);
    }
}

static const struct {
    const char *name;
    void (*write)(const PtPipeline *pipeline, GByteArray *out);
    void (*read)(PtPipeline *pipeline, PtReader *in);
} sections[] = {
    {"columns", write_columns, read_columns},
    {"decision", write_decision, read_decision},
    {"training", write_training, read_training},
};

void pt_pipeline_write(const PtPipeline *pipeline, PtModelFile *file)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        sections[i].write(pipeline, pt_model_file_add(file, sections[i].name));
    pt_classifier_save(pipeline->classifier, pt_model_file_add(file, "classifier"));
    if (pipeline->transfer) {
        GByteArray *out = pt_model_file_add(file, "transfer");
        pt_put_string(out, pipeline->transfer);
        pt_put_varint(out, pipeline->n_source_rows);
    }
    if (pipeline->outline)
        pt_classifier_save(pipeline->outline, pt_model_file_add(file, "outline"));
}

static bool read_classifier(const PtModelFile *file, const char *name, const PtPipeline *pipeline, PtClassifier **model,
                            GError **error)
{
    *model = pt_model_file_classifier(file, name, 0, error);
    if (!*model)
        return false;
    bool fits = (*model)->n_features == pipeline->encoder->n_features &&
                (*model)->n_classes == pipeline->classes->names->len &&
                (model != &pipeline->outline || (*model)->learner == &pt_learner_tree);
    return fits || pt_model_file_check(file, name, &(PtReader){.failed = true}, error);
}

static bool read_transfer(const PtModelFile *file, PtPipeline *pipeline, GError **error)
{
    if (!pt_model_file_has(file, "transfer"))
        return true;
    PtReader in = pt_model_file_section(file, "transfer");
    pipeline->transfer = pt_get_string(&in);
    pipeline->n_source_rows = pt_get_varint(&in);
    return pt_model_file_check(file, "transfer", &in, error);
}

PtPipeline *pt_pipeline_from_file(const PtModelFile *file, GError **error)
{
    g_autoptr(PtPipeline) pipeline = pt_pipeline_new();
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        PtReader in = pt_model_file_section(file, sections[i].name);
        sections[i].read(pipeline, &in);
        if (!pt_model_file_check(file, sections[i].name, &in, error))
            return NULL;
    }
    if (!read_transfer(file, pipeline, error) ||
        !read_classifier(file, "classifier", pipeline, &pipeline->classifier, error) ||
        (pt_model_file_has(file, "outline") && !read_classifier(file, "outline", pipeline, &pipeline->outline, error)))
        return NULL;
    return g_steal_pointer(&pipeline);
}

bool pt_pipeline_save(const PtPipeline *pipeline, const char *path, GError **error)
{
    g_autoptr(PtModelFile) file = pt_model_file_new(PT_TABLE_MODEL_KIND);
    pt_pipeline_write(pipeline, file);
    return pt_model_file_save(file, path, error);
}

PtPipeline *pt_pipeline_load(const char *path, GError **error)
{
    g_autoptr(PtModelFile) file = pt_model_file_load(path, error);
    if (file && !g_str_equal(pt_model_file_kind(file), PT_TABLE_MODEL_KIND)) {
        pt_error_set(error, PT_ERROR_INPUT, "%s is a %s model; this needs one from `portent model train`", path,
                     pt_model_file_kind(file));
        return NULL;
    }
    return file ? pt_pipeline_from_file(file, error) : NULL;
}
