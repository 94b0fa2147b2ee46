#include "harness.h"
#include "learn/ensemble.h"
#include "logs/runs/aliases.h"
#include "logs/runs/recorder.h"
#include "logs/study/serving.h"
#include "logs/study/shelf.h"

/* A model that alerts on any line. */
static void store_alarmist(PtStore *store, const char *job)
{
    PtContentModel *content = g_new(PtContentModel, 1);
    *content = (PtContentModel){
        .every = 1,
        .columns = g_new0(uint16_t, PT_TOKEN_LIMIT),
        .classifier = pt_classifier_new_take(&pt_learner_boosting, pt_ensemble_new(true, 5), 1),
    };
    g_assert_true(pt_job_model_store(store, "p", job, &(PtJobModel){content, 0.5F, false}, NULL));
    pt_content_model_free(content);
}

/* Records a passing step of one line, and tells whether a model served it. */
static bool served(PtStore *store, const char *run)
{
    PtRunContext context = {.project = (char *)"p", .job = (char *)"j", .run = (char *)run};
    g_autoptr(PtRecorder) recorder = pt_recorder_new(store, &context, &(PtRecorderOptions){0}, NULL);
    g_autoptr(PtServing) serving = pt_serving_new(store, false, pt_recorder_run(recorder), NULL);
    g_autoptr(PtJudge) judge = pt_judge_new(&(PtJudgeOptions){.second = pt_serving_opinion(serving)}, NULL);
    pt_judge_line(judge, &(PtLine){.number = 1, .signature = 1, .text = "ok", .text_length = 2});
    g_assert_true(!serving || pt_serving_save(serving, judge, 1, NULL));
    PtStepResult result = {.outcome = PT_OUTCOME_PASS, .summary = pt_judge_summary(judge)};
    g_assert_true(pt_recorder_finish(recorder, &result, NULL));
    return serving;
}

PT_TEST(a_merged_model_serves_under_its_alias_and_stays_down)
{
    g_autoptr(PtStore) from = pt_store_open(pt_test_path("from.db"), PT_STORE_CREATE, NULL);
    g_autoptr(PtStore) store = pt_store_open(pt_test_store(), PT_STORE_CREATE, NULL);
    int64_t moved = 0;
    store_alarmist(from, "old");
    g_assert_true(pt_alias_add(store, "p", "old", "j", &moved, NULL));
    g_assert_true(pt_job_models_merge(store, from, NULL, NULL, NULL) && pt_aliases_apply(store, "p", NULL));

    for (int step = 0; step < 3; step++)
        g_assert_true(served(store, "1"));
    g_assert_true(served(store, "2"));
    g_assert_false(served(store, "3"));

    g_assert_true(pt_job_models_merge(store, from, "p", NULL, NULL) && pt_aliases_apply(store, "p", NULL));
    g_assert_false(served(store, "4"));
    store_alarmist(store, "j");
    g_assert_false(served(store, "4")); /* it missed the first step */
    g_assert_true(served(store, "5"));
}
