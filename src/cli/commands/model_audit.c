#include "cli/tabular.h"
#include "learn/tabular/audit.h"

static bool run(PtCall *call, GError **error)
{
    PtTableRules rules;
    if (!pt_call_table_rules(call, &rules, error))
        return false;
    g_autoptr(PtExamples) examples =
        (rules.label ? pt_cli_load_examples : pt_examples_load)(pt_call_arguments(call)[0], &rules, error);
    g_autoptr(PtAudit) audit = examples ? pt_audit_new(examples) : NULL;
    return audit && pt_call_report(call, "Table audit", pt_audit_write, audit, error);
}

static const PtOption options[] = {PT_TABLE_RULE_OPTIONS, {0}};

const PtCommand pt_command_model_audit = {
    .name = "model audit",
    .arguments = "TABLE",
    .summary = "Describe a table's columns, and find what would spoil a model",
    .description = "With --label it also checks class balance and looks for columns that leak the label.",
    .topic = PT_TOPIC_MODELS,
    .takes = PT_TAKES_FORMAT | PT_TAKES_HTML | PT_TAKES_THREADS | PT_TAKES_TABLE,
    .options = options,
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
