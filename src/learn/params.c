#include "learn/params.h"

#include "base/suggest.h"

#include <math.h>
#include <string.h>

PtParams pt_params_defaults(const PtParamSpec *specs)
{
    PtParams params = {.specs = specs};
    for (int i = 0; specs[i].name; i++) {
        g_assert(i < PT_MAX_PARAMS);
        params.values[i] = specs[i].fallback;
    }
    return params;
}

int pt_params_find(const PtParamSpec *specs, const char *name)
{
    for (int i = 0; specs[i].name; i++)
        if (g_ascii_strcasecmp(specs[i].name, name) == 0)
            return i;
    return -1;
}

static bool parse_choice(const PtParamSpec *spec, const char *text, double *value, GError **error)
{
    for (int i = 0; spec->choice_names[i]; i++) {
        if (g_ascii_strcasecmp(spec->choice_names[i], text) == 0) {
            *value = i;
            return true;
        }
    }
    g_autofree char *choices = g_strjoinv(", ", (char **)spec->choice_names);
    g_autofree char *hint = pt_suggest_choice(text, choices);
    return pt_fail(error, PT_ERROR_USAGE, "%s cannot be '%s'; choose from %s%s", spec->name, text, choices, hint);
}

static bool parse_value(const PtParamSpec *spec, const char *text, double *value, GError **error)
{
    if (spec->choice_names)
        return parse_choice(spec, text, value, error);
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    if (end == text || *end || !(number >= spec->min && number <= spec->max) ||
        (spec->integer && number != floor(number)))
        return pt_fail(error, PT_ERROR_USAGE, "%s cannot be '%s'; give a %snumber from %.10g to %.10g", spec->name,
                       text, spec->integer ? "whole " : "", spec->min, spec->max);
    *value = number;
    return true;
}

static bool is_of_member(const char *setting, const char *member)
{
    size_t length = strlen(member);
    return g_ascii_strncasecmp(setting, member, length) == 0 && setting[length] == '.';
}

static bool parse_setting(PtParams *params, char *setting, GError **error)
{
    char *equals = strchr(setting, '=');
    if (!equals)
        return pt_fail(error, PT_ERROR_USAGE, "'%s' is not a setting; write name=value", setting);
    *equals = '\0';
    for (const PtParamSpec *spec = params->specs; spec->name; spec++)
        if (spec->member && is_of_member(setting, spec->name))
            return true; /* the member checks it */
    int index = pt_params_find(params->specs, setting);
    if (index >= 0)
        return parse_value(&params->specs[index], equals + 1, &params->values[index], error);

    g_autoptr(GString) names = g_string_new(NULL);
    for (const PtParamSpec *spec = params->specs; spec->name; spec++)
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", spec->name);
    return pt_fail(error, PT_ERROR_USAGE, "there is no setting '%s'; this learner has %s", setting,
                   names->len ? names->str : "none");
}

char **pt_params_split(const char *text)
{
    g_auto(GStrv) settings = g_regex_split_simple("(?<![=\\s])[,\\s]++(?!=)", text ? text : "", G_REGEX_RAW, 0);
    g_autoptr(GStrvBuilder) tidy = g_strv_builder_new();
    for (char **setting = settings; *setting; setting++) {
        g_auto(GStrv) words = g_strsplit_set(*setting, " \t\n", -1);
        g_autofree char *joined = g_strjoinv("", words);
        for (char *letter = joined; *letter && *letter != '='; letter++)
            *letter = *letter == '-' ? '_' : *letter;
        if (*joined)
            g_strv_builder_add(tidy, joined);
    }
    return g_strv_builder_end(tidy);
}

bool pt_params_parse(PtParams *params, const char *text, GError **error)
{
    g_auto(GStrv) settings = pt_params_split(text);
    for (char **setting = settings; *setting; setting++)
        if (!parse_setting(params, *setting, error))
            return false;
    return true;
}

char *pt_params_of_member(const char *text, const char *member)
{
    g_auto(GStrv) settings = pt_params_split(text);
    GString *own = g_string_new(NULL);
    for (char **setting = settings; *setting; setting++)
        if (is_of_member(*setting, member))
            g_string_append_printf(own, "%s%s", own->len ? " " : "", *setting + strlen(member) + 1);
    return g_string_free(own, FALSE);
}

double pt_params_get(const PtParams *params, const char *name)
{
    int index = pt_params_find(params->specs, name);
    g_assert(index >= 0);
    return params->values[index];
}

double pt_param_search_value(const PtParamSpec *spec, double position)
{
    double low = spec->search_min, high = spec->search_max;
    if (low == high)
        return spec->fallback;
    double value = spec->logarithmic ? low * pow(high / low, position) : low + (high - low) * position;
    return spec->integer || spec->choice_names ? round(value) : CLAMP(value, low, high);
}

char *pt_params_format(const PtParams *params)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; params->specs[i].name; i++) {
        const PtParamSpec *spec = &params->specs[i];
        double value = params->values[i];
        if (value == spec->fallback)
            continue;
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_printf(text, "%s%s=%s", text->len ? " " : "", spec->name,
                               spec->choice_names ? spec->choice_names[(int)value]
                                                  : g_ascii_formatd(number, sizeof number, "%.10g", value));
    }
    return g_string_free(text, FALSE);
}
