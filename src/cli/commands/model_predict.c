#include "cli/tabular.h"
#include "learn/tabular/predictions.h"

static bool run(PtCall *call, GError **error)
{
    g_autoptr(PtPipeline) pipeline = pt_pipeline_load(pt_call_arguments(call)[0], error);
    PtTableRules rules = {
        .where = pt_call_list(call, "where"), .keep = pt_call_list(call, "show"), .threads = pt_call_threads(call)};
    if (!pipeline || !pt_call_table_options(call, &rules.reading, error))
        return false;
    g_autoptr(PtTableReader) reader = pt_table_reader_open(pt_call_arguments(call)[1], &rules.reading, error);
    if (!reader)
        return false;
    g_autoptr(PtOutput) out = pt_call_output(call);
    unsigned reasons = (unsigned)MIN(pt_call_integer(call, "reasons"), PT_TABLE_MAX_COLUMNS);
    return pt_predictions_of_table(pipeline, reader, &rules, reasons, out, error) && pt_output_finish(out, error);
}

static const PtOption options[] = {
    PT_WHERE_OPTION,
    PT_OPTION("show", PT_OPTION_LIST, "COLUMN", "Repeat this column; the table's identifier if not given"),
    {.name = "reasons",
     .kind = PT_OPTION_INTEGER,
     .value_name = "N",
     .help = "Most reasons for a row",
     .fallback = "3"},
    {0},
};

const PtCommand pt_command_model_predict = {
    .name = "model predict",
    .arguments = "MODEL TABLE",
    .summary = "Give each row of a table a class, a probability and its reasons",
    .topic = PT_TOPIC_MODELS,
    .takes = PT_TAKES_FORMAT | PT_TAKES_THREADS | PT_TAKES_TABLE,
    .options = options,
    .min_arguments = 2,
    .max_arguments = 2,
    .run = run,
};
