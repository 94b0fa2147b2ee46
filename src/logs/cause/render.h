/* Causes as text for people, the same in `watch` and `explain`. */
#pragma once

#include "logs/cause/cause.h"

/* Appends the verdict, the first cause in its context, and a line for each other cause; or says that nothing stands
 * out. The log's text cannot act as a terminal escape or a workflow command. Long spans are cut short unless `whole`,
 * which also gives the other causes their context. */
void pt_causes_render(const PtCauses *causes, bool whole, GString *out);
