/* Sends a run's verdicts from a process of its own, one after the other, so that a slow service holds up nothing. */
#pragma once

#include "app/verdict/delivery.h"

typedef struct PtNotifier PtNotifier;

/* Call it before any thread starts or store opens: it forks. */
PtNotifier *pt_notifier_start(const char *store_path, const PtVerdictOptions *options, const PtDeliveryPlan *plan,
                              GError **error);

/* Asks for the verdict of that stored run, as it stands when its turn comes. Never waits. */
void pt_notifier_send(PtNotifier *notifier, const char *run_id);

/* Appends the whole lines that it has for the job's output. Never waits. */
void pt_notifier_collect(PtNotifier *notifier, GString *out);

/* The same, after waiting a few seconds for it to finish. If it has not by then, it goes on alone. Frees it. */
void pt_notifier_finish(PtNotifier *notifier, GString *out);
