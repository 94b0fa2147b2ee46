/* One way to make a model of a job's logs, and the spaces of such ways that a search walks. */
#pragma once

#include "learn/networks/sequence.h"
#include "learn/search.h"
#include "logs/study/tokenizer.h"

typedef enum {
    PT_FRAMING_LINES,
    PT_FRAMING_WHOLE_LOG,
    PT_FRAMING_EACH_ROW,
    PT_FRAMING_LOG_TIME,
} PtFraming;

typedef enum {
    PT_BALANCE_ALL,
    PT_BALANCE_70_30,
    PT_BALANCE_EQUAL,
} PtBalance;

/* The choices that every classifier shares. */
typedef enum {
    PT_CHOICE_TOKENIZER,
    PT_CHOICE_TIMESTAMPS,
    PT_CHOICE_FRAMING,
    PT_CHOICE_BALANCE,
    PT_CHOICE_EVERY,
    PT_CHOICE_COUNT,
} PtChoice;

#define PT_MAX_EVERY 100000

extern const PtParamSpec pt_choice_specs[PT_CHOICE_COUNT];

/* It has one of the two: it reads either counts of tokens or their sequence. */
typedef struct {
    const PtLearner *counts;
    const PtSequenceLearner *sequence;
} PtFamily;

#define PT_FAMILY_COUNT 5

typedef struct {
    const PtFamily *family;
    unsigned choices[PT_CHOICE_COUNT];
    PtParams params; /* the classifier's own */
} PtRecipe;

/* Such as "forest word/removed lines all". Owned by the caller. */
char *pt_recipe_name(const PtRecipe *recipe);

/* Each is a list with commas, or NULL for all. */
typedef struct {
    const char *classifiers;
    const char *choices[PT_CHOICE_COUNT];
    const char *params; /* "forest.trees=50|100 cnn.epochs=3" */
} PtMenu;

typedef struct {
    unsigned count;
    const PtFamily *families[PT_FAMILY_COUNT];
    PtSpace *spaces[PT_FAMILY_COUNT];
    PtParamSpec specs[PT_FAMILY_COUNT][PT_MAX_PARAMS + 1];
} PtRecipeSpaces;

/* Unless the job is `timed`, the log-time framing is left out. */
PtRecipeSpaces *pt_recipe_spaces_new(const PtMenu *menu, bool timed, GError **error);
void pt_recipe_spaces_free(PtRecipeSpaces *spaces);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtRecipeSpaces, pt_recipe_spaces_free)

PtRecipe pt_recipe_of(const PtRecipeSpaces *spaces, const PtTrial *trial);
