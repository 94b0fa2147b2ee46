#include "cli/defects.h"
#include "defects/chronicle.h"

static void write_candidates(PtOutput *out, const GPtrArray *defects, const GArray *duplicates)
{
    pt_output_table(out, "candidates", PT_NAMES("id", "candidate", "rank"));
    for (guint i = 0; i < duplicates->len; i++) {
        const PtReplayedDuplicate *row = &g_array_index(duplicates, PtReplayedDuplicate, i);
        for (uint32_t rank = 0; rank < row->count; rank++) {
            pt_output_text(out, ((const PtDefect *)defects->pdata[row->report])->id);
            pt_output_text(out, ((const PtDefect *)defects->pdata[row->candidates[rank]])->id);
            pt_output_int(out, rank + 1);
        }
    }
}

static void write_recall(PtOutput *out, const PtChronicle *chronicle)
{
    static const uint32_t depths[] = {1, 5, 10};
    double findable = 0, abstained = 0, hits[2][G_N_ELEMENTS(depths)] = {{0}};
    for (guint i = 0; i < chronicle->duplicates->len; i++) {
        const PtReplayedDuplicate *row = &g_array_index(chronicle->duplicates, PtReplayedDuplicate, i);
        findable += row->findable;
        abstained += row->findable && row->abstained;
        for (size_t k = 0; k < G_N_ELEMENTS(depths); k++) {
            hits[0][k] += row->rank && row->rank <= depths[k];
            hits[1][k] += row->plain_rank && row->plain_rank <= depths[k];
        }
    }
    pt_output_int(pt_output_field(out, "duplicates"), (int64_t)findable);
    pt_output_share(pt_output_field(out, "abstains_on_duplicates"), findable ? abstained / findable : NAN);
    pt_output_share(pt_output_field(out, "abstains_on_fixed"), chronicle->unique_abstained);
    pt_output_table(out, "recall", PT_NAMES("method", "at_1", "at_5", "at_10"));
    for (int method = 0; method < 2; method++) {
        pt_output_text(out, method ? "plain TF-IDF" : "Portent");
        for (size_t k = 0; k < G_N_ELEMENTS(depths); k++)
            pt_output_number(out, findable ? hits[method][k] / findable : NAN, 3);
    }
}

static bool run(PtCall *call, GError **error)
{
    bool pairs_only = pt_call_format(call) == PT_FORMAT_CSV;
    PtChronicleOptions options = {.triage = !pairs_only, .baselines = !pairs_only, .threads = pt_call_threads(call)};
    g_autoptr(GPtrArray) defects = pt_call_read_defects(call, *pt_call_arguments(call), error);
    g_autoptr(PtChronicle) chronicle = defects ? pt_chronicle_new(defects, &options, error) : NULL;
    if (!chronicle)
        return false;

    g_autoptr(PtOutput) out = pt_call_output(call);
    if (!pairs_only) {
        pt_output_int(pt_output_field(out, "reports"), defects->len);
        write_recall(out, chronicle);
        pt_cli_write_backtests(out, chronicle->triage, true);
    }
    if (pt_call_format(call) != PT_FORMAT_TEXT)
        write_candidates(out, defects, chronicle->duplicates);
    return pt_output_finish(out, error);
}

const PtCommand pt_command_defects_replay = {
    .name = "defects replay",
    .arguments = "EXPORT",
    .summary = "Show what triage would have found in a tracker's history",
    .description =
        "Goes through the reports in time order, from an empty memory, beside plain TF-IDF. CSV gives the ten\n"
        "candidates of each duplicate.",
    .topic = PT_TOPIC_DEFECTS,
    .takes = PT_TAKES_FORMAT | PT_TAKES_TABLE | PT_TAKES_THREADS,
    .options = (const PtOption[]){PT_MAP_OPTION, {0}},
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
