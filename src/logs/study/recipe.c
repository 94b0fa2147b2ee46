#include "logs/study/recipe.h"

#include "base/suggest.h"

#include <string.h>

static const char *const tokenizers[] = {"word", "line", "bpe", "character", NULL};
static const char *const timestamps[] = {"removed", "kept", NULL};
static const char *const framings[] = {"lines", "whole-log", "each-row", "log-time", NULL};
static const char *const balances[] = {"all", "70/30", "equal", NULL};

const PtParamSpec pt_choice_specs[PT_CHOICE_COUNT] = {
    {"tokenizer", "how a line is cut", 0, 0, 3, 0, 3, .integer = true, .choice_names = tokenizers},
    {"timestamps", "dates and times in a line", 0, 0, 1, 0, 1, .integer = true, .choice_names = timestamps},
    {"framing", "what one example is", 0, 0, 3, 0, 3, .integer = true, .choice_names = framings},
    {"balance", "which runs teach", 0, 0, 2, 0, 2, .integer = true, .choice_names = balances},
    {"every", "lines from one prediction to the next", 1, 1, PT_MAX_EVERY, .integer = true},
};

static const PtFamily families[PT_FAMILY_COUNT] = {
    {.counts = &pt_learner_forest}, {.counts = &pt_learner_boosting}, {.counts = &pt_learner_logistic},
    {.sequence = &pt_sequence_cnn}, {.sequence = &pt_sequence_lstm},
};

static const char *family_name(const PtFamily *family)
{
    return family->counts ? family->counts->name : family->sequence->name;
}

static const PtParamSpec *family_specs(const PtFamily *family)
{
    return family->counts ? family->counts->params : family->sequence->params;
}

char *pt_recipe_name(const PtRecipe *recipe)
{
    const unsigned *choices = recipe->choices;
    return g_strdup_printf("%s %s/%s %s %s", family_name(recipe->family), tokenizers[choices[PT_CHOICE_TOKENIZER]],
                           timestamps[choices[PT_CHOICE_TIMESTAMPS]], framings[choices[PT_CHOICE_FRAMING]],
                           balances[choices[PT_CHOICE_BALANCE]]);
}

static const PtFamily *find_family(const char *name, GError **error)
{
    for (size_t i = 0; i < PT_FAMILY_COUNT; i++)
        if (g_ascii_strcasecmp(name, family_name(&families[i])) == 0)
            return &families[i];
    g_autofree char *hint = pt_suggest_choice(name, "forest|boosting|logistic|cnn|lstm");
    pt_error_set(error, PT_ERROR_USAGE,
                 "there is no classifier '%s'; choose from forest, boosting, logistic, cnn, lstm%s", name, hint);
    return NULL;
}

static bool check_params(const char *text, GError **error)
{
    g_auto(GStrv) settings = pt_params_split(text);
    for (char **setting = settings; *setting; setting++) {
        size_t length = strcspn(*setting, ".=");
        if ((*setting)[length] != '.')
            return pt_fail(error, PT_ERROR_USAGE, "'%s' must name its classifier, as in forest.trees=50", *setting);
        (*setting)[length] = '\0';
        if (!find_family(*setting, error))
            return false;
    }
    return true;
}

static char *space_text(const PtMenu *menu, const PtFamily *family)
{
    g_autofree char *own = pt_params_of_member(menu->params, family_name(family));
    GString *text = g_string_new(own);
    for (int i = 0; i < PT_CHOICE_COUNT; i++) {
        if (!menu->choices[i])
            continue;
        g_string_append_printf(text, " %s=", pt_choice_specs[i].name);
        for (const char *at = menu->choices[i]; *at; at++)
            if (*at != ' ')
                g_string_append_c(text, (char)(*at == ',' ? '|' : g_ascii_tolower(*at)));
    }
    return g_string_free(text, FALSE);
}

static bool add_space(PtRecipeSpaces *spaces, const PtFamily *family, const PtMenu *menu, bool timed, GError **error)
{
    for (unsigned i = 0; i < spaces->count; i++)
        if (spaces->families[i] == family)
            return true;
    PtParamSpec *specs = spaces->specs[spaces->count];
    memcpy(specs, pt_choice_specs, sizeof pt_choice_specs);
    specs[PT_CHOICE_FRAMING].search_max -= !timed;
    for (size_t i = 0; family_specs(family)[i].name; i++) {
        g_assert(PT_CHOICE_COUNT + i < PT_MAX_PARAMS);
        specs[PT_CHOICE_COUNT + i] = family_specs(family)[i];
    }
    g_autofree char *text = space_text(menu, family);
    if (!timed && strstr(text, framings[PT_FRAMING_LOG_TIME]))
        return pt_fail(error, PT_ERROR_INPUT,
                       "the log-time framing needs timestamps, and these logs have none; choose another --framing");
    spaces->families[spaces->count] = family;
    return (spaces->spaces[spaces->count++] = pt_space_new(specs, text, error));
}

PtRecipeSpaces *pt_recipe_spaces_new(const PtMenu *menu, bool timed, GError **error)
{
    if (!check_params(menu->params, error))
        return NULL;
    g_autoptr(PtRecipeSpaces) spaces = g_new0(PtRecipeSpaces, 1);
    bool named = menu->classifiers && *menu->classifiers;
    g_auto(GStrv) names = g_strsplit(named ? menu->classifiers : "", ",", -1);
    for (size_t i = 0; i < (named ? g_strv_length(names) : PT_FAMILY_COUNT); i++) {
        const PtFamily *family = named ? find_family(g_strstrip(names[i]), error) : &families[i];
        if (!family || !add_space(spaces, family, menu, timed, error))
            return NULL;
    }
    return g_steal_pointer(&spaces);
}

void pt_recipe_spaces_free(PtRecipeSpaces *spaces)
{
    for (unsigned i = 0; spaces && i < spaces->count; i++)
        pt_space_free(spaces->spaces[i]);
    g_free(spaces);
}

PtRecipe pt_recipe_of(const PtRecipeSpaces *spaces, const PtTrial *trial)
{
    PtRecipe recipe = {.family = spaces->families[trial->space]};
    recipe.params = pt_params_defaults(family_specs(recipe.family));
    for (int i = 0; i < PT_CHOICE_COUNT; i++)
        recipe.choices[i] = (unsigned)trial->params.values[i];
    for (size_t i = 0; recipe.params.specs[i].name; i++)
        recipe.params.values[i] = trial->params.values[PT_CHOICE_COUNT + i];
    return recipe;
}
