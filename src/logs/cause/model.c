#include "base/embedded.h"
#include "learn/model_file.h"
#include "logs/cause/features.h"
#include "logs/cause/model_parts.h"
#include "logs/cause/text_score.h"

#define KIND "cause"

PtCauseModel *pt_cause_model_new(void)
{
    PtCauseModel *model = g_new0(PtCauseModel, 1);
    model->idle_kinds = g_async_queue_new_full((GDestroyNotify)pt_kinds_free);
    return model;
}

PtCauseModel *pt_cause_model_load(const char *const *paths, GError **error)
{
    g_autoptr(GBytes) built_in = pt_embedded_bytes("models/cause.model");
    g_autoptr(PtModelFile) file = pt_model_file_pick(KIND, paths, built_in, error);
    if (!file)
        return NULL;
    g_autoptr(PtCauseModel) model = pt_cause_model_new();
    model->text = pt_model_file_classifier(file, "text", 1U << PT_CAUSE_TERM_BITS, error);
    model->context = model->text ? pt_model_file_classifier(file, "context", 1U << PT_CAUSE_TERM_BITS, error) : NULL;
    model->ranker = model->context ? pt_model_file_classifier(file, "ranker", PT_CAUSE_FEATURES, error) : NULL;
    if (!model->ranker)
        return NULL;
    if (!pt_classifier_linear(model->text) || !pt_classifier_linear(model->context) ||
        !pt_classifier_ensemble(model->ranker)) {
        pt_error_set(error, PT_ERROR_CORRUPT, "the cause model is damaged; make it again with `portent retrain cause`");
        return NULL;
    }
    return g_steal_pointer(&model);
}

bool pt_cause_model_save(const PtCauseModel *model, const char *path, GError **error)
{
    g_autoptr(PtModelFile) file = pt_model_file_new(KIND);
    pt_classifier_save(model->text, pt_model_file_add(file, "text"));
    pt_classifier_save(model->context, pt_model_file_add(file, "context"));
    pt_classifier_save(model->ranker, pt_model_file_add(file, "ranker"));
    return pt_model_file_save(file, path, error);
}

void pt_cause_model_free(PtCauseModel *model)
{
    if (!model)
        return;
    pt_classifier_free(model->text);
    pt_classifier_free(model->context);
    pt_classifier_free(model->ranker);
    g_async_queue_unref(model->idle_kinds);
    g_free(model);
}

float pt_cause_model_score_line(const PtCauseModel *model, const PtLine *line)
{
    return pt_cause_text_score(pt_classifier_linear(model->text), line);
}
