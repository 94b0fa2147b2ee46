#include "suites/order/ranker_report.h"

void pt_ranker_report_methods(const PtRanker *ranker, PtOutput *out)
{
    if (ranker->replayed == 0)
        return;
    pt_output_note(out, "Replay of the last %u failing builds:", ranker->replayed);
    pt_output_table(out, "methods", PT_NAMES("method", "apfdc", "used"));
    for (PtOrderMethod method = 0; method < PT_METHOD_COUNT; method++) {
        pt_output_text(out, pt_order_method_name(method));
        pt_output_number(out, ranker->scores[method], 3);
        pt_output_bool(out, method == ranker->method);
    }
}

void pt_ranker_report_sources(const PtRanker *ranker, PtOutput *out)
{
    if (ranker->sources->len == 0)
        return;
    pt_output_bool(pt_output_field(out, "transboost"), ranker->trees && ranker->method == PT_METHOD_TRANSFERRED);
    pt_output_table(out, "sources", PT_NAMES("source", "apfdc_gain", "kept"));
    for (guint i = 0; i < ranker->sources->len; i++) {
        const PtOrderSource *source = ranker->sources->pdata[i];
        pt_output_text(out, source->name);
        pt_output_number(out, source->gain, 4);
        pt_output_bool(out, source->kept);
    }
}
