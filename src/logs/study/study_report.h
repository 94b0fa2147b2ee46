/* A study's result, on its test runs. Curves and comparisons cover the baselines and each classifier's best trial. */
#pragma once

#include "base/page/page.h"
#include "logs/study/study.h"

void pt_study_write_summary(const PtStudy *study, PtOutput *output);
void pt_study_write_differences(const PtStudy *study, uint64_t seed, PtOutput *output);
void pt_study_write_curves(const PtStudy *study, PtOutput *output);
void pt_study_draw(const PtStudy *study, PtPage *page);
