/* A thread that does one task again and again: when it is woken, and at times by itself. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct PtChore PtChore;

/* With `period` 0, in seconds, it only runs when woken. */
PtChore *pt_chore_start(void (*task)(void *data), void *data, double period);

/* Any number of calls during one run make one more. */
void pt_chore_wake(PtChore *chore);

/* Lets no further run start, and waits until the monotonic time `deadline`. False if the task still runs then. */
bool pt_chore_stop(PtChore *chore, gint64 deadline);

/* Only after a stop that returned true. */
void pt_chore_free(PtChore *chore);
