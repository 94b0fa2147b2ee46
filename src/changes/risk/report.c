#include "changes/risk/report.h"

#include "base/units.h"

enum {
    SHORT_NAME = 10,
    CALIBRATION_BINS = 10,
};

static const char *const KINDS[] = {
    [PT_CHANGE_COMMITS] = "commits", [PT_CHANGE_STAGED] = "staged", [PT_CHANGE_WORKING] = "working"};

static const char *model_name(const PtRisk *risk)
{
    return risk->own_share > 0 ? "own" : "built-in";
}

static void write_files(const PtRisk *risk, PtOutput *out)
{
    pt_output_table(out, "riskiest_files",
                    PT_NAMES("file", "risk", "added", "deleted", "recent_changes", "needed_a_fix"));
    for (guint i = 0; i < risk->files->len; i++) {
        const PtRiskyFile *file = &g_array_index(risk->files, PtRiskyFile, i);
        pt_output_text(out, file->path);
        pt_output_share(out, file->probability);
        pt_output_int(out, file->added);
        pt_output_int(out, file->deleted);
        pt_output_int(out, file->past.changes);
        pt_output_int(out, file->past.defects);
    }
}

static void note_sentences(PtOutput *out, const char *heading, const GPtrArray *sentences)
{
    for (guint i = 0; i < sentences->len; i++) {
        if (i == 0) {
            pt_output_note(out, "%s", "");
            pt_output_note(out, "%s", heading);
        }
        pt_output_note(out, "- %s", (const char *)sentences->pdata[i]);
    }
}

static char *name_change(const PtChange *change, const PtRepo *repo)
{
    char base[PT_OID_TEXT_SIZE];
    char tip[PT_OID_TEXT_SIZE];
    pt_oid_format(repo, &change->base, base);
    pt_oid_format(repo, &change->tip, tip);
    bool from_nothing = pt_oid_is_none(&change->base);
    if (change->kind == PT_CHANGE_COMMITS)
        return from_nothing ? g_strndup(tip, SHORT_NAME)
                            : g_strdup_printf("%.*s..%.*s", SHORT_NAME, base, SHORT_NAME, tip);
    if (from_nothing || pt_oid_equal(&change->base, &change->tip))
        return g_strdup_printf("the %s changes", KINDS[change->kind]);
    return g_strdup_printf("the %s changes since %.*s", KINDS[change->kind], SHORT_NAME, base);
}

static void write_for_people(const PtRisk *risk, const PtRepo *repo, PtOutput *out)
{
    g_autofree char *name = name_change(&risk->change, repo);
    if (risk->n_files == 0) {
        pt_output_note(out, "Nothing to score in %s.", name);
        return;
    }
    pt_output_note(out, "Risk of a defect in %s: %.0f%%", name, CLAMP(100 * risk->probability, 1, 99));
    if (risk->percentile < 1)
        pt_output_note(out, "That is among the lowest of recent commits here.");
    else if (!isnan(risk->percentile))
        pt_output_note(out, "That is higher than for %.0f%% of recent commits here.", floorf(risk->percentile));
    if (risk->similar_fixes)
        pt_output_note(out, "Of %s earlier bugfixes of about its size, %s (%.0f%%) went bad.",
                       pt_count_format(risk->similar_fixes).text, pt_count_format(risk->similar_fixes_gone_bad).text,
                       100.0 * risk->similar_fixes_gone_bad / risk->similar_fixes);
    else if (risk->bugfix)
        pt_output_note(out, "It is a bugfix, and no earlier one of its size is old enough to compare it with.");
    if (risk->n_settled)
        pt_output_note(out, "By %s, calibrated on %s commits; lately about %.0f%% of them need a fix.",
                       risk->own_share > 0 ? "this repository's own model" : "the built-in model",
                       pt_count_format(risk->n_settled).text, 100 * risk->defect_rate);
    else
        pt_output_note(out, "By the built-in model alone.");
    note_sentences(out, "Why:", risk->reasons);
    note_sentences(out, "To lower it:", risk->advice);
    if (risk->files->len)
        write_files(risk, out);
}

static void write_commit(PtOutput *out, const PtRepo *repo, const PtOid *commit)
{
    char text[PT_OID_TEXT_SIZE];
    pt_output_text(out, pt_oid_is_none(commit) ? NULL : pt_oid_format(repo, commit, text));
}

void pt_risk_write(const PtRisk *risk, const PtRepo *repo, PtOutput *out)
{
    if (pt_output_format(out) == PT_FORMAT_TEXT) {
        write_for_people(risk, repo, out);
        return;
    }
    pt_output_text(pt_output_field(out, "change"), KINDS[risk->change.kind]);
    write_commit(pt_output_field(out, "base"), repo, &risk->change.base);
    write_commit(pt_output_field(out, "tip"), repo, &risk->change.tip);
    pt_output_share(pt_output_field(out, "risk"), risk->probability);
    pt_output_number(pt_output_field(out, "percentile"), risk->percentile, 0);
    pt_output_int(pt_output_field(out, "files"), risk->n_files);
    pt_output_int(pt_output_field(out, "added"), (int64_t)risk->added);
    pt_output_int(pt_output_field(out, "deleted"), (int64_t)risk->deleted);
    pt_output_text(pt_output_field(out, "model"), model_name(risk));
    pt_output_int(pt_output_field(out, "settled_commits"), risk->n_settled);
    pt_output_share(pt_output_field(out, "defect_rate"), risk->defect_rate);
    pt_output_bool(pt_output_field(out, "bugfix"), risk->bugfix);
    pt_output_int(pt_output_field(out, "similar_fixes"), risk->similar_fixes);
    pt_output_int(pt_output_field(out, "similar_fixes_gone_bad"), risk->similar_fixes_gone_bad);
    pt_output_json(pt_output_field(out, "reasons"), pt_json_texts(risk->reasons));
    pt_output_json(pt_output_field(out, "advice"), pt_json_texts(risk->advice));
    if (pt_output_format(out) == PT_FORMAT_JSON)
        write_files(risk, out);
}

static void write_scores(PtOutput *out, const char *name, PtRiskScores scores)
{
    pt_output_text(out, name);
    pt_output_number(out, scores.auc, 3);
    pt_output_number(out, scores.g_mean, 3);
    pt_output_number(out, scores.recall_at_20, 3);
}

void pt_risk_replay_write_summary(const PtRiskReplay *replay, PtOutput *out)
{
    PtCalibrationBin bins[CALIBRATION_BINS];
    uint32_t count = replay->stream->count;
    pt_output_int(pt_output_field(out, "changes"), count);
    pt_output_int(pt_output_field(out, "scored"), replay->n_scored);
    pt_output_int(pt_output_field(out, "inducing"), replay->n_defects);
    pt_output_share(pt_output_field(out, "latest_defect_rate"), count ? replay->defect_rates[count - 1] : NAN);
    pt_output_number(pt_output_field(out, "calibration_error"),
                     replay->n_scored
                         ? pt_calibration_bins(pt_risk_replay_scored(replay, replay->risks), bins, CALIBRATION_BINS)
                         : NAN,
                     3);
    pt_output_table(out, "summary", PT_NAMES("ranked_by", "auc", "g_mean", "recall_at_20"));
    write_scores(out, "risk", replay->ours);
    write_scores(out, "lines added", replay->baseline);
    if (isnan(replay->ours.auc))
        pt_output_note(out,
                       "Figures need changes older than the waiting time, some that induced a defect and some not.");
}

void pt_risk_replay_write_changes(const PtRiskReplay *replay, const PtRepo *repo, const PtMined *mined, PtOutput *out)
{
    pt_output_table(out, "risks",
                    PT_NAMES(mined ? "sha" : "line", "risk", "flagged", "inducing", "scored", "lines_added",
                             "defect_rate", "own_share"));
    for (uint32_t i = 0; i < replay->stream->count; i++) {
        const PtStreamChange *change = &replay->stream->changes[i];
        if (mined)
            write_commit(out, repo, &mined->commits[change->source].id);
        else
            pt_output_int(out, change->source);
        pt_output_share(out, replay->risks[i]);
        pt_output_bool(out, replay->flagged[i]);
        pt_output_bool(out, replay->labels[i]);
        pt_output_bool(out, i < replay->n_scored);
        pt_output_number(out, change->added, 0);
        pt_output_share(out, replay->defect_rates[i]);
        pt_output_share(out, replay->trusts[i]);
    }
}
