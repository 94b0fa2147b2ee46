/* The stages of a bugfix model, for the code that trains it. */
#pragma once

#include "changes/fixes/features.h"
#include "learn/model_file.h"

typedef enum {
    PT_FIX_STAGE_WEAK,  /* linear, from messages that their Conventional Commits prefixes label */
    PT_FIX_STAGE_TEXT,  /* linear, from messages that people labelled; sees the weak margin */
    PT_FIX_STAGE_SIGNS, /* boosted trees on the signs and the weak margin */
    PT_FIX_STAGE_OWN,   /* linear, from a team's sample; sees the margin of all the rest. May be NULL. */
    PT_FIX_STAGE_COUNT
} PtFixStage;

/* margin = bias + slope * (the mean of the text and signs margins) + shape_weights . (shape - shape_means) */
typedef struct {
    float bias, slope;
    float shape_weights[PT_FIX_SHAPE_COUNT], shape_means[PT_FIX_SHAPE_COUNT];
} PtFixBlend;

struct PtFixModel {
    PtClassifier *stages[PT_FIX_STAGE_COUNT];
    PtFixBlend blend;
    uint64_t digest;
};

/* The mean of the two margins, for features that hold the weak margin. */
float pt_fix_message_margin(const PtClassifier *text, const PtClassifier *signs, const PtFixFeatures *features);
/* Log-odds before a team's own stage and the author's word. */
float pt_fix_general_margin(const PtFixModel *model, const PtFixInput *input, PtFixFeatures *features);

bool pt_fix_model_save(const PtFixModel *model, const char *path, GError **error);
