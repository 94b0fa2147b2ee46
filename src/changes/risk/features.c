#include "changes/risk/features.h"

#include "changes/fixes/concepts.h"
#include "changes/fixes/message.h"
#include "learn/metrics.h"

#include <math.h>

enum {
    STUDIED_FILES = 12,
    PARTNERED_FILES = 4,
};

#define MATTER(name, matter, direction) PT_ABOUT_##matter,
#define DIRECTION(name, matter, direction) direction,
const uint8_t pt_risk_feature_matters[PT_RISK_FEATURE_COUNT] = {PT_RISK_FEATURES(MATTER)};
const int8_t pt_risk_feature_directions[PT_RISK_FEATURE_COUNT] = {PT_RISK_FEATURES(DIRECTION)};

static void describe_tokens(float *values, const uint32_t *counts)
{
    static const uint8_t COUNTED[][2] = {
        {PT_RISK_BRANCHES, PT_TOKEN_BRANCHES},
        {PT_RISK_LOOPS, PT_TOKEN_LOOPS},
        {PT_RISK_EXITS, PT_TOKEN_EXITS},
        {PT_RISK_MEMORY, PT_TOKEN_MEMORY},
        {PT_RISK_CONCURRENCY, PT_TOKEN_CONCURRENCY},
        {PT_RISK_ERRORS, PT_TOKEN_ERRORS},
        {PT_RISK_CALLS, PT_TOKEN_CALLS},
        {PT_RISK_ASSIGNMENTS, PT_TOKEN_ASSIGNMENTS},
        {PT_RISK_INDEXES, PT_TOKEN_INDEXES},
        {PT_RISK_STRINGS, PT_TOKEN_STRINGS},
        {PT_RISK_COMMENTS, PT_TOKEN_COMMENT_LINES},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(COUNTED); i++)
        values[COUNTED[i][0]] = (float)counts[COUNTED[i][1]];
    float code = (float)counts[PT_TOKEN_CODE_LINES];
    values[PT_RISK_FRESH_LINES] = fmaxf(code - (float)counts[PT_TOKEN_MOVED_LINES], 0);
    values[PT_RISK_MOVED_SHARE] = (float)pt_ratio(counts[PT_TOKEN_MOVED_LINES], code);
    values[PT_RISK_DECLARATION_SHARE] = (float)fmin(pt_ratio(counts[PT_TOKEN_DECLARATIONS], code), 1);
    values[PT_RISK_NEW_BRANCHES] = fmaxf(values[PT_RISK_BRANCHES] - (float)counts[PT_TOKEN_DELETED_BRANCHES], 0);
}

static bool is_header(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && g_strv_contains((const char *const[]){".h", ".hh", ".hpp", ".hxx", ".pyi", ".pxd", NULL}, dot);
}

static void describe_source(float *values, const PtMined *mined, const PtFileChange *change)
{
    float added = (float)change->code_added;
    values[PT_RISK_SOURCE_FILES]++;
    values[PT_RISK_SOURCE_ADDED] += added;
    values[PT_RISK_SOURCE_DELETED] += (float)change->code_deleted;
    values[PT_RISK_SOURCE_MODIFIED] += (float)change->modified;
    values[PT_RISK_SOURCE_GROWTH] += fmaxf(added - (float)change->code_deleted, 0);
    values[change->status == 'A' ? PT_RISK_NEW_FILE_LINES : PT_RISK_OLD_FILE_LINES] += added;
    values[PT_RISK_HUNKS] += added > 0 ? (float)change->hunks : 0;
    values[PT_RISK_NESTING] += (float)change->indentation;
    if (is_header(pt_mined_name(mined, change->path)))
        values[PT_RISK_HEADER_SHARE] += added;
    else
        values[PT_RISK_LARGEST_ADDITION] = fmaxf(values[PT_RISK_LARGEST_ADDITION], added);
}

static void describe_lines(float *values, const PtMined *mined, const PtCommitView *view)
{
    float touched = 0;
    values[PT_RISK_TOUCHED_NEWEST] = NAN;
    for (uint32_t i = 0; i < view->commit->n_changes; i++) {
        const PtFileChange *change = &view->changes[i];
        if (change->kind == PT_FILE_SOURCE)
            describe_source(values, mined, change);
        if (pt_file_kind_is_written(change->kind) && change->kind != PT_FILE_DOCS)
            values[PT_RISK_CODE_ADDED] += (float)change->code_added;
        values[PT_RISK_TEST_ADDED] += change->kind == PT_FILE_TEST ? (float)change->added : 0;
        values[PT_RISK_DOCS_ADDED] += change->kind == PT_FILE_DOCS ? (float)change->added : 0;
        values[PT_RISK_BUILD_ADDED] += change->kind == PT_FILE_BUILD ? (float)change->added : 0;
        if (!change->touched || !pt_file_kind_is_written(change->kind))
            continue;
        touched += (float)change->touched;
        values[PT_RISK_TOUCHED_COMMITS] += (float)change->touched_commits;
        values[PT_RISK_TOUCHED_BY_FIXES] += change->touched_by_fixes;
        values[PT_RISK_TOUCHED_AGE] += fmaxf(change->touched_age, 0) * (float)change->touched;
        values[PT_RISK_TOUCHED_NEWEST] = fminf(values[PT_RISK_TOUCHED_NEWEST], fmaxf(change->touched_newest, 0));
    }
    values[PT_RISK_TOUCHED_BY_FIXES] = (float)pt_ratio(values[PT_RISK_TOUCHED_BY_FIXES], touched);
    values[PT_RISK_TOUCHED_AGE] = touched > 0 ? values[PT_RISK_TOUCHED_AGE] / touched : NAN;
    values[PT_RISK_NESTING] = (float)pt_ratio(values[PT_RISK_NESTING], values[PT_RISK_SOURCE_ADDED]);
    values[PT_RISK_HEADER_SHARE] = (float)pt_ratio(values[PT_RISK_HEADER_SHARE], values[PT_RISK_SOURCE_ADDED]);
    values[PT_RISK_SOURCE_SHARE] = (float)fmin(pt_ratio(values[PT_RISK_SOURCE_ADDED], values[PT_RISK_LA]), 1);
}

static float size_of(const PtFileChange *change)
{
    return (float)change->code_added + (float)change->code_deleted / 4 + 1;
}

size_t pt_largest_files(const PtCommitView *view, const PtFileChange **largest, size_t room)
{
    size_t count = 0;
    for (uint32_t i = 0; i < view->commit->n_changes; i++) {
        const PtFileChange *change = &view->changes[i];
        if (!pt_file_kind_is_written(change->kind) || (count == room && size_of(change) <= size_of(largest[room - 1])))
            continue;
        count = MIN(count + 1, room);
        size_t place = count - 1;
        for (; place > 0 && size_of(largest[place - 1]) < size_of(change); place--)
            largest[place] = largest[place - 1];
        largest[place] = change;
    }
    return count;
}

static float strength_of(PtAbsentPartner partner)
{
    return (float)partner.together / (float)(partner.of + 2);
}

/* Means over the largest files, each weighed by its part of the change. */
static void describe_files(PtRiskFeatures *features, const PtPast *past, uint32_t known, const PtCommitView *view)
{
    float *values = features->values;
    const PtFileChange *files[STUDIED_FILES];
    size_t count = pt_largest_files(view, files, STUDIED_FILES);
    uint32_t author = pt_mined_author(past->mined, view->commit);
    float total = 0;
    for (size_t i = 0; i < count; i++)
        total += size_of(files[i]);
    values[PT_RISK_IDLE_DAYS] = NAN;
    for (size_t i = 0; i < count; i++) {
        PtFilePast file = pt_file_past(past, known, files[i], author);
        float part = size_of(files[i]) / total;
        float changes = (float)file.changes + 3;
        values[PT_RISK_FIX_SHARE] += part * (float)file.fixes / changes;
        values[PT_RISK_DEFECT_SHARE] += part * (float)file.defects / changes;
        values[PT_RISK_AUTHOR_SHARE] += part * (float)file.by_author / changes;
        values[PT_RISK_PRONENESS] += part * file.proneness;
        values[PT_RISK_ACTIVITY] += part * file.activity;
        values[PT_RISK_FIX_ACTIVITY] += part * file.fix_activity;
        values[PT_RISK_IDLE_DAYS] = fminf(values[PT_RISK_IDLE_DAYS], file.idle_days);
        if (i == 0 || file.proneness > features->worst_past.proneness) {
            features->worst_file = files[i];
            features->worst_past = file;
        }
        PtAbsentPartner partner = i < PARTNERED_FILES ? pt_absent_partner(past, view, files[i]) : features->partner;
        if (strength_of(partner) > strength_of(features->partner))
            features->partner = partner;
    }
    values[PT_RISK_WORST_PRONENESS] = features->worst_past.proneness;
    values[PT_RISK_ABSENT_PARTNER] = strength_of(features->partner);
}

void pt_risk_forget_message(float *values)
{
    for (unsigned feature = 0; feature < PT_RISK_FEATURE_COUNT; feature++)
        if (pt_risk_feature_matters[feature] == PT_ABOUT_PURPOSE)
            values[feature] = NAN;
}

static void describe_message(float *values, const PtCommitView *view)
{
    if (!view->message || !*view->message) {
        pt_risk_forget_message(values);
        return;
    }
    PtFixMessage message;
    pt_fix_message_read(&message, view->message, strlen(view->message));
    bool says[PT_CONCEPT_COUNT] = {0};
    for (PtSlice rest = message.subject; rest.at < rest.end; rest.at += rest.at < rest.end)
        says[pt_concept_of(pt_slice_take_run(&rest, G_ASCII_ALPHA))] = true;
    values[PT_RISK_FIX] = view->commit->fix_probability;
    values[PT_RISK_MESSAGE_LENGTH] = (float)pt_slice_length(message.body);
    values[PT_RISK_SAYS_FEATURE] = says[PT_CONCEPT_FEATURE];
    values[PT_RISK_SAYS_TIDY] = says[PT_CONCEPT_TIDY] || says[PT_CONCEPT_REMOVAL];
    values[PT_RISK_SAYS_COSMETIC] = says[PT_CONCEPT_COSMETIC] || says[PT_CONCEPT_DOCS];
    values[PT_RISK_SAYS_UPKEEP] = says[PT_CONCEPT_UPKEEP];
    values[PT_RISK_SAYS_IMPROVE] = says[PT_CONCEPT_IMPROVE];
    values[PT_RISK_REVERT] = message.word == PT_WORD_REVERT;
}

void pt_risk_features(PtRiskFeatures *features, const PtPast *past, uint32_t known, const PtCommitView *view,
                      const PtChangeMetrics *metrics)
{
    *features = (PtRiskFeatures){.values = {
                                     [PT_RISK_NS] = (float)metrics->ns,
                                     [PT_RISK_ND] = (float)metrics->nd,
                                     [PT_RISK_NF] = (float)metrics->nf,
                                     [PT_RISK_ENTROPY] = metrics->entropy,
                                     [PT_RISK_LA] = (float)metrics->la,
                                     [PT_RISK_LD] = (float)metrics->ld,
                                     [PT_RISK_LT] = metrics->lt,
                                     [PT_RISK_NDEV] = (float)metrics->ndev,
                                     [PT_RISK_AGE] = metrics->age,
                                     [PT_RISK_NUC] = (float)metrics->nuc,
                                     [PT_RISK_EXP] = (float)metrics->exp,
                                     [PT_RISK_REXP] = metrics->rexp,
                                     [PT_RISK_SEXP] = (float)metrics->sexp,
                                 }};
    describe_lines(features->values, past->mined, view);
    describe_tokens(features->values, view->commit->tokens);
    describe_files(features, past, known, view);
    describe_message(features->values, view);
    pt_change_terms(&features->terms, past->mined, view);
}
