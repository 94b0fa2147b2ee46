/* Small, good things for seeds to be made of, and for what a target has loaded to be used on. */
#pragma once

#include "fuzz.h"

#include "learn/learner.h"
#include "logs/live/judge.h"
#include "store/store.h"
#include "suites/history/build.h"
#include "suites/order/memory.h"
#include "suites/order/model.h"

#define PT_SAMPLE_PROJECT "shop"
#define PT_SAMPLE_RUN "00000000000000000000000000000002" /* it failed */
#define PT_SAMPLE_ROWS "size,kind,when,title\n3,a,2026-01-02,crash on save\n,new,,\n1e30,b,1970-01-01,typo typo\n"

const char *pt_sample_log(bool fails);

/* Judges that log. `options` need only say what is under test. */
PtJudge *pt_sample_judge(bool fails, PtJudgeOptions options);

/* Of a few passing runs and a failing one. */
PtMemory *pt_sample_memory(void);

/* Which of its tests fail depends on `number`. */
PtBuild *pt_sample_build(unsigned number);

/* Plans a build, and then learns `build`. `model` may be NULL. */
void pt_sample_order_tests(PtSuiteMemory *memory, const PtSuiteModel *model, const PtBuild *build);

/* A model file for the columns of PT_SAMPLE_ROWS. `label` is "bug", or "team" for three classes. */
GBytes *pt_sample_table_model(const PtLearner *learner, const char *label);

/* Stores runs, a build and defect reports. */
void pt_sample_fill_store(PtStore *store);
