#include "changes/mine/report.h"

#include "changes/mine/metrics.h"
#include "changes/origins/defects.h"

#include <string.h>

enum {
    SHORT_COMMIT = 10
};

static void write_id(const PtHistoryReport *report, uint32_t commit, PtOutput *out)
{
    char text[PT_OID_TEXT_SIZE];
    pt_oid_format(report->repo, &report->mined->commits[commit].id, text);
    pt_output_text_len(out, text, pt_output_format(out) == PT_FORMAT_TEXT ? SHORT_COMMIT : strlen(text));
}

static void write_subject(const PtHistoryReport *report, uint32_t commit, PtOutput *out)
{
    const char *message = pt_mined_view(report->mined, commit).message;
    pt_output_text_len(out, message, strcspn(message, "\r\n"));
}

static void write_counts(PtOutput *out, const uint64_t *counts, size_t length)
{
    for (size_t i = 0; i < length; i++)
        pt_output_int(out, (int64_t)counts[i]);
}

#define METRICS "ns", "nd", "nf", "entropy", "la", "ld", "lt", "fix", "ndev", "age", "nuc", "exp", "rexp", "sexp"

static void write_metrics(const PtChangeMetrics *metrics, bool unknown, PtOutput *out)
{
    bool brief = pt_output_format(out) == PT_FORMAT_TEXT;
    if (unknown) {
        for (int i = 0; i < (brief ? 3 : 14); i++)
            pt_output_missing(out);
        return;
    }
    if (brief) {
        write_counts(out, (uint64_t[]){metrics->nf, metrics->la, metrics->ld}, 3);
        return;
    }
    write_counts(out, (uint64_t[]){metrics->ns, metrics->nd, metrics->nf}, 3);
    pt_output_number(out, metrics->entropy, 2);
    write_counts(out, (uint64_t[]){metrics->la, metrics->ld}, 2);
    pt_output_number(out, metrics->lt, 1);
    write_counts(out, (uint64_t[]){metrics->fix, metrics->ndev}, 2);
    pt_output_number(out, metrics->age, 1);
    write_counts(out, (uint64_t[]){metrics->nuc, metrics->exp}, 2);
    pt_output_number(out, metrics->rexp, 1);
    pt_output_int(out, metrics->sexp);
}

static void write_commit(const PtHistoryReport *report, uint32_t index, const PtChangeMetrics *metrics, uint32_t fix,
                         PtOutput *out)
{
    const PtCommit *commit = &report->mined->commits[index];
    write_id(report, index, out);
    pt_output_date(out, (double)commit->committed_at);
    write_metrics(metrics, commit->flags & PT_COMMIT_BOUNDARY, out);
    pt_output_bool(out, metrics->fix);
    pt_output_number(out, commit->fix_probability, 2);
    pt_output_bool(out, fix != PT_NO_INDEX);
    if (fix == PT_NO_INDEX)
        pt_output_missing(out);
    else
        pt_output_date(out, (double)MAX(report->mined->commits[fix].committed_at, commit->committed_at));
    if (pt_output_format(out) != PT_FORMAT_TEXT) {
        if (fix == PT_NO_INDEX)
            pt_output_missing(out);
        else
            write_id(report, fix, out);
        pt_output_bool(out, commit->flags & PT_COMMIT_MERGE);
    }
    write_subject(report, index, out);
}

void pt_report_commits(const PtHistoryReport *report, PtOutput *out)
{
    const PtMined *mined = report->mined;
    uint32_t first = mined->n_commits;
    size_t count = 0;
    while (first && (!report->limit || count < report->limit))
        count += !(mined->commits[--first].flags & PT_COMMIT_OUTSIDE);
    g_autofree PtChangeMetrics *metrics = g_new(PtChangeMetrics, mined->n_commits - first + 1);
    g_autofree uint32_t *fixes = pt_first_fixes(mined, report->fix_threshold);
    g_autoptr(PtMeter) meter = pt_meter_new(mined, report->fix_threshold, PT_METER_ALL_FILES);
    for (uint32_t i = first; i < mined->n_commits; i++) {
        PtCommitView view = pt_mined_brief_view(mined, i);
        metrics[i - first] = pt_meter_measure(meter, i, &view);
    }
    if (pt_output_format(out) != PT_FORMAT_TEXT)
        pt_output_table(out, "commits",
                        PT_NAMES("sha", "date", METRICS, "bugfix", "fix_probability", "inducing", "known_at",
                                 "fixed_by", "merge", "subject"));
    else if (count)
        pt_output_table(
            out, "commits",
            PT_NAMES("sha", "date", "nf", "la", "ld", "bugfix", "fix_probability", "inducing", "known_at", "subject"));
    for (uint32_t i = mined->n_commits; i-- > first;)
        if (!(mined->commits[i].flags & PT_COMMIT_OUTSIDE))
            write_commit(report, i, &metrics[i - first], fixes[i], out);
    if (!count)
        pt_output_note(out, mined->n_commits ? "No commit changes that path." : "The repository has no commits yet.");
    else if (first)
        pt_output_note(out, "--limit 0 lists older commits too, and --format csv gives all 14 metrics.");
}

void pt_report_origins(const PtHistoryReport *report, const GArray *fixes, bool blind, PtOutput *out)
{
    static const char *const ways[] = {
        [PT_LINK_TRAILER] = "trailer", [PT_LINK_REVERT] = "revert", [PT_LINK_LINES] = "lines"};
    const PtMined *mined = report->mined;
    pt_output_table(out, "origins", PT_NAMES("fix", "inducing", "by", "confidence", "subject"));
    size_t shown = 0;
    for (uint32_t i = 0; i < (fixes ? fixes->len : mined->n_commits); i++) {
        uint32_t fix = fixes ? g_array_index(fixes, uint32_t, i) : mined->n_commits - 1 - i, count;
        const PtLink *links = pt_fix_links(mined, fix, blind, &count);
        if (!fixes && (!count || mined->commits[fix].fix_probability < report->fix_threshold))
            continue;
        if (!fixes && report->limit && shown++ == report->limit) {
            pt_output_note(out, "--limit 0 lists older fixes too.");
            break;
        }
        for (uint32_t link = 0; link < count; link++) {
            write_id(report, fix, out);
            write_id(report, links[link].origin, out);
            pt_output_text(out, ways[links[link].kind]);
            pt_output_number(out, links[link].confidence, 2);
            write_subject(report, links[link].origin, out);
        }
        if (!count) {
            write_id(report, fix, out);
            for (int cell = 0; cell < 4; cell++)
                pt_output_missing(out);
        }
    }
}
