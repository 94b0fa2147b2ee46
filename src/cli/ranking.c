#include "cli/ranking.h"

#include "cli/team.h"
#include "suites/history/history.h"
#include "suites/replay/corpus.h"

static PtSuiteMemory *load_source(PtCall *call, const char *source, GError **error)
{
    if (g_str_has_prefix(source, "project:")) {
        const char *project = source + strlen("project:");
        g_autoptr(PtStore) store = pt_call_open_other_project(call, project, &(PtNeeds){.what = PT_NEED_TESTS}, error);
        return store ? pt_suite_history_load(store, project, "", error) : NULL;
    }
    PtTableOptions table;
    return pt_call_table_options(call, &table, error)
               ? pt_corpus_learn(source, &(PtCorpusOptions){.table = &table}, error)
               : NULL;
}

PtRanker *pt_call_ranker(PtCall *call, GError **error)
{
    PtSuiteModel model;
    if (!pt_suite_model_load(pt_call_list(call, "model"), &model, error))
        return NULL;
    g_autoptr(PtRanker) ranker = pt_ranker_new(&model, pt_call_text(call, "method"));
    for (const char *const *source = pt_call_list(call, "source"); *source; source++) {
        g_autoptr(PtSuiteMemory) memory = load_source(call, *source, error);
        if (!memory)
            return NULL;
        if (memory->past.order.builds == 0)
            pt_cli_warn("%s has no failing build to learn from", *source);
        pt_ranker_add_source(ranker, *source, memory);
    }
    return g_steal_pointer(&ranker);
}
