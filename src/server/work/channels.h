/* Where a server sends each project's verdicts: the file of `serve --channels`, which docs/background.md describes. */
#pragma once

#include "app/verdict/delivery.h"

typedef struct {
    PtDeliveryPlan plan;
    GHashTable *settings; /* in place of the environment */
} PtProjectChannels;

/* PtProjectChannels values by project. */
GHashTable *pt_channels_load(const char *path, GError **error);

/* NULL if the project has none, or `channels` is NULL. */
const PtProjectChannels *pt_channels_find(GHashTable *channels, const char *project);
