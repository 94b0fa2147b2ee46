#include "learn/tabular/summary.h"

void pt_pipeline_describe(const PtPipeline *pipeline, PtOutput *out)
{
    uint32_t n_classes = pipeline->classes->names->len;
    pt_output_text(pt_output_field(out, "label"), pipeline->label);
    if (n_classes == 2) {
        pt_output_text(pt_output_field(out, "positive"), pt_class_name(pipeline->classes, 1));
        pt_output_share(pt_output_field(out, "positive_share"), pipeline->shares[1]);
        pt_output_number(pt_output_field(out, "threshold"), pipeline->threshold, 3);
    } else {
        pt_output_int(pt_output_field(out, "classes"), n_classes);
    }
    pt_output_text(pt_output_field(out, "learner"), pipeline->classifier->learner->name);
    if (*pipeline->params)
        pt_output_text(pt_output_field(out, "settings"), pipeline->params);
    pt_output_text(pt_output_field(out, "resampler"), pipeline->resampler);
    if (pipeline->transfer) {
        pt_output_text(pt_output_field(out, "transfer"), pipeline->transfer);
        pt_output_int(pt_output_field(out, "source_rows"), (int64_t)pipeline->n_source_rows);
    }
    pt_output_int(pt_output_field(out, "rows"), (int64_t)pipeline->n_rows);
    pt_output_int(pt_output_field(out, "columns"), pipeline->encoder->inputs->len);
    pt_output_int(pt_output_field(out, "features"), pipeline->encoder->n_features);
    pt_output_text(pt_output_field(out, "held_out"), !pipeline->trial.n_rows  ? NULL
                                                     : pipeline->trial.newest ? "newest rows"
                                                                              : "random rows");
    pt_output_int(pt_output_field(out, "held_out_rows"), (int64_t)pipeline->trial.n_rows);
    pt_output_number(pt_output_field(out, "held_out_auc"), pipeline->trial.auc, 3);
}
