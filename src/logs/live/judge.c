#include "logs/live/judge.h"

#include "logs/live/delay.h"
#include "logs/memory/mutes.h"

#include <math.h>
#include <string.h>

#define DAY_US G_TIME_SPAN_DAY
#define LAST_LINE_BYTES 128

typedef struct {
    PtAlertLine line;
    int rank;
} Exhibit;

struct PtJudge {
    PtJudgeOptions options;
    PtMemory *empty_memory;
    PtMuteMatcher *mutes;
    PtSummary *summary;
    PtRunShape *shape;
    PtEvidence *evidence; /* NULL when only summarising */

    double threshold;
    double line_probability, delay_probability;
    bool alerted;
    bool crossed; /* `model` or a wait passed the threshold, first at `crossed_line` */
    uint64_t crossed_line;
    double second_probability; /* once the second opinion has raised the alert */
    PtAlert alert;
    Exhibit exhibits[PT_ALERT_LINES]; /* the strongest clues so far, in log order */
    size_t exhibit_count;

    bool has_clock;
    double now, last_output;
    double earlier_seconds;
    double overrun_from; /* on this step's clock */
    int64_t stamp;       /* the latest timestamp of a stored log */
    bool last_was_stamped;

    uint64_t number;            /* of the latest line */
    PtSummaryEntry *last_entry; /* its entry, or NULL */
    char last_text[LAST_LINE_BYTES];
    size_t last_length;
    uint64_t counted_unfinished; /* the number of the line that became a clue before it ended */
};

PtJudge *pt_judge_new(const PtJudgeOptions *options, GError **error)
{
    g_autoptr(PtJudge) judge = g_new0(PtJudge, 1);
    judge->options = *options;
    if (options->muted && *options->muted && !(judge->mutes = pt_mute_matcher_new(options->muted, error)))
        return NULL;
    if (!options->memory)
        judge->options.memory = judge->empty_memory = pt_memory_new();

    const PtMemory *memory = judge->options.memory;
    judge->summary = pt_summary_new();
    judge->shape = pt_summary_edit_shape(judge->summary);
    if (options->model || options->observe)
        judge->evidence = pt_evidence_new(memory, options->earlier);
    judge->threshold = pt_live_threshold(memory, options->false_alarms);
    judge->earlier_seconds = options->earlier ? pt_summary_shape(options->earlier)->seconds : 0;
    judge->overrun_from = pt_patience_for_run(memory).allowed - judge->earlier_seconds;

    const PtUsual *usual = pt_memory_usual(memory);
    judge->line_probability = fmin((usual->fails + 0.5) / (usual->passes + usual->fails + 5), judge->threshold / 2);
    return g_steal_pointer(&judge);
}

void pt_judge_free(PtJudge *judge)
{
    if (!judge)
        return;
    pt_evidence_free(judge->evidence);
    pt_summary_free(judge->summary);
    pt_mute_matcher_free(judge->mutes);
    pt_memory_free(judge->empty_memory);
    g_free(judge);
}

static void set_text(PtAlertLine *shown, const char *text, size_t length)
{
    length = MIN(length, sizeof shown->text - 1);
    memcpy(shown->text, text, length);
    shown->text[length] = '\0';
}

/* Records a probability, and returns true if it raises the alert. */
static bool crosses(PtJudge *judge, double probability)
{
    judge->shape->peak = fmax(judge->shape->peak, (float)probability);
    if (judge->crossed || !(probability > judge->threshold))
        return false;
    judge->crossed = true;
    judge->crossed_line = judge->number;
    return !judge->alerted && !judge->options.second.alone;
}

static PtAlert *raise_alert(PtJudge *judge, PtEvidenceKind kind, uint64_t line, double probability, double seconds)
{
    const PtUsual *usual = pt_memory_usual(judge->options.memory);
    judge->alerted = true;
    judge->alert = (PtAlert){
        .kind = kind,
        .line = line,
        .seconds = judge->has_clock ? seconds : NAN,
        .probability = probability,
        .threshold = judge->threshold,
        .seconds_left =
            judge->has_clock && usual->timed ? fmax(usual->seconds - judge->earlier_seconds - seconds, 0) : NAN,
    };
    return &judge->alert;
}

/* Judges a wait that began at `since` and has lasted until now. */
static bool judge_wait(PtJudge *judge, PtEvidenceKind kind, PtPatience patience, double since)
{
    double waited = judge->now - since, probability = pt_patience_probability(patience, waited);
    judge->delay_probability = fmax(judge->delay_probability, probability);
    if (!crosses(judge, probability))
        return false;

    /* A stored log shows the wait only at its end; a timer would have fired within it. */
    if (judge->options.stored) {
        waited = fmax(fmin(waited, pt_patience_limit(patience, judge->threshold)), judge->last_output - since);
        probability = pt_patience_probability(patience, waited);
    }
    PtAlert *alert = raise_alert(judge, kind, judge->number, probability, since + waited);
    alert->waited = waited;
    alert->usual = kind == PT_EVIDENCE_SILENCE ? patience.usual : pt_memory_usual(judge->options.memory)->seconds;
    if (kind == PT_EVIDENCE_SILENCE && judge->last_length) {
        alert->lines[alert->line_count++] = (PtAlertLine){.number = judge->number, .reason = "the last output"};
        set_text(alert->lines, judge->last_text, judge->last_length);
    }
    return true;
}

static bool advance_clock(PtJudge *judge, double seconds)
{
    judge->has_clock = true;
    judge->shape->seconds = judge->now = fmax(judge->now, seconds);
    double silence = judge->now - judge->last_output;
    judge->shape->silence = fmax(judge->shape->silence, silence);
    judge->delay_probability = 0;

    bool raised = false;
    PtSummaryEntry *last = judge->last_entry;
    if (silence >= 1 && last)
        last->silence = (uint16_t)fmax(last->silence, fmin(silence + 0.5, UINT16_MAX));
    if (silence >= 1 && judge->options.model) {
        PtPatience patience = pt_patience_for_silence(judge->options.memory, last ? last->signature : 0);
        raised = judge_wait(judge, PT_EVIDENCE_SILENCE, patience, judge->last_output);
    }
    if (judge->now > judge->overrun_from && judge->options.model) {
        PtPatience patience = pt_patience_for_run(judge->options.memory);
        raised |= judge_wait(judge, PT_EVIDENCE_OVERRUN, patience, -judge->earlier_seconds);
    }
    return raised;
}

bool pt_judge_tick(PtJudge *judge, double seconds)
{
    return advance_clock(judge, seconds);
}

static bool follow_timestamp(PtJudge *judge, int64_t stamp)
{
    bool follows_stamp = judge->last_was_stamped;
    judge->last_was_stamped = stamp != PT_LINE_NO_TIME;
    if (stamp == PT_LINE_NO_TIME)
        return false;

    int64_t step = judge->has_clock ? stamp - judge->stamp : 0;
    if (step < -DAY_US / 2 && judge->stamp < DAY_US)
        step += DAY_US; /* times of day, past midnight */
    if (step < 0 && step > -G_TIME_SPAN_MINUTE)
        return false; /* parallel writers are a little out of order */
    judge->stamp = stamp;
    if (step < 0 || step > DAY_US)
        step = 0; /* another clock */

    double seconds = judge->now + (double)step / G_TIME_SPAN_SECOND;
    if (!follows_stamp) {
        /* The lines between came at unknown times. That is no evidence, but the job may well have been this silent. */
        judge->shape->silence = fmax(judge->shape->silence, seconds - judge->now);
        judge->last_output = seconds;
    }
    return advance_clock(judge, seconds);
}

static const char *reason_for(const PtJudge *judge, const PtLineClue *clue)
{
    if (pt_memory_usual(judge->options.memory)->since_pass == PT_NEVER_SEEN)
        return "reads like a failure";
    switch (clue->standing) {
    case PT_STANDING_FAILING:
        return "seen only in failed runs";
    case PT_STANDING_RARE:
        return "rare in passing runs";
    case PT_STANDING_REPEATED:
        return "repeated more than in passing runs";
    default:
        return "never seen in a passing run";
    }
}

/* Keeps the line among the exhibits if it is stronger than one of them, or if it `decides`. */
static void exhibit(PtJudge *judge, const PtLine *line, const PtLineClue *clue, bool decides)
{
    int rank = 2 * (int)clue->severity + (clue->standing == PT_STANDING_FAILING ? 3 : 0);
    Exhibit *exhibits = judge->exhibits;
    if (judge->exhibit_count == PT_ALERT_LINES) {
        size_t weakest = 0;
        for (size_t i = 1; i < PT_ALERT_LINES; i++)
            weakest = exhibits[i].rank <= exhibits[weakest].rank ? i : weakest;
        if (rank <= exhibits[weakest].rank && !decides)
            return;
        memmove(exhibits + weakest, exhibits + weakest + 1, (--judge->exhibit_count - weakest) * sizeof *exhibits);
    }
    Exhibit *added = &exhibits[judge->exhibit_count++];
    added->rank = rank;
    added->line.number = line->number;
    added->line.reason = reason_for(judge, clue);
    set_text(&added->line, line->text, line->text_length);
}

static void alert_on_line(PtJudge *judge, const PtLine *line)
{
    PtAlert *alert = raise_alert(judge, PT_EVIDENCE_LINE, line->number, judge->line_probability, judge->now);
    /* Lines much weaker than the deciding one would only distract. */
    int least = MIN(judge->exhibits[judge->exhibit_count - 1].rank, 2 * PT_SEVERITY_REPORT);
    for (size_t i = 0; i < judge->exhibit_count; i++)
        if (judge->exhibits[i].rank >= least)
            alert->lines[alert->line_count++] = judge->exhibits[i].line;
}

bool pt_judge_is_content(PtJudge *judge, const PtLine *line)
{
    return !(line->flags & (PT_LINE_BLANK | PT_LINE_RUNNER)) && !(judge->mutes && pt_mute_matches(judge->mutes, line));
}

static bool weigh(PtJudge *judge, const PtLine *line, const PtLineClue *clue)
{
    if (clue->standing == PT_STANDING_USUAL)
        return pt_evidence_add(judge->evidence, clue, judge->shape->lines);
    if (!pt_judge_is_content(judge, line))
        return false;

    bool raised = false;
    if (pt_evidence_add(judge->evidence, clue, judge->shape->lines)) {
        float features[PT_LIVE_FEATURE_COUNT];
        pt_evidence_features(judge->evidence, clue, features);
        if (judge->options.observe)
            judge->options.observe(features, line->number, judge->options.observe_data);
        if (judge->options.model) {
            judge->line_probability =
                pt_live_discount(pt_live_model_probability(judge->options.model, features),
                                 pt_memory_usual(judge->options.memory), (PtSeverity)features[PT_LIVE_TOP_SEVERITY]);
            raised = crosses(judge, judge->line_probability);
        }
    }
    if (!judge->alerted)
        exhibit(judge, line, clue, raised);
    if (raised)
        alert_on_line(judge, line);
    return raised;
}

static void note_output(PtJudge *judge, const PtLine *line)
{
    judge->number = line->number;
    judge->last_output = judge->now;
    judge->last_length = MIN(line->text_length, LAST_LINE_BYTES);
    memmove(judge->last_text, line->text, judge->last_length); /* GCC makes a slow `rep movs` of memcpy */
}

void pt_judge_prefetch(const PtJudge *judge, const PtLine *lines, size_t count)
{
    for (size_t i = 0; i < count; i++)
        pt_summary_prefetch(judge->summary, lines[i].signature);
}

static inline bool judge_by_memory(PtJudge *judge, const PtLine *line)
{
    bool raised = judge->options.stored && !judge->options.ticked && follow_timestamp(judge, line->time_us);
    note_output(judge, line);
    if (line->flags & PT_LINE_RUNNER)
        return raised;

    PtSeverity severity = pt_line_severity(line);
    PtSummaryEntry *entry = judge->last_entry = pt_summary_add(judge->summary, line->signature, severity);
    /* A full summary cannot tell new lines from repeats; only errors are then worth a look. */
    unsigned count = entry ? entry->count : 1;
    bool is_news = entry ? count == 1 : severity >= PT_SEVERITY_COMPLAINT;
    if ((!is_news && severity < PT_SEVERITY_PROSE) || !judge->evidence || line->number == judge->counted_unfinished)
        return raised;

    PtLineClue clue = pt_evidence_examine(judge->evidence, line, severity, count);
    return ((is_news || clue.standing == PT_STANDING_REPEATED) && weigh(judge, line, &clue)) || raised;
}

static bool ask_second(PtJudge *judge, const PtLine *line)
{
    const PtSecondOpinion *second = &judge->options.second;
    if (judge->alerted || !pt_judge_is_content(judge, line))
        return false;
    float probability = second->read(line, second->data);
    if (!(probability > second->threshold))
        return false;
    judge->second_probability = probability;
    PtAlert *alert = raise_alert(judge, PT_EVIDENCE_LINE, line->number, probability, judge->now);
    alert->threshold = second->threshold;
    alert->lines[alert->line_count++] = (PtAlertLine){.number = line->number, .reason = "by the job's own model"};
    set_text(alert->lines, line->text, line->text_length);
    return true;
}

bool pt_judge_line(PtJudge *judge, const PtLine *line)
{
    return judge_by_memory(judge, line) || (judge->options.second.read && ask_second(judge, line));
}

bool pt_judge_unfinished(PtJudge *judge, const PtLine *line)
{
    note_output(judge, line);
    if (!judge->evidence || line->number == judge->counted_unfinished || (line->flags & PT_LINE_RUNNER))
        return false;

    /* Buffered output stops anywhere, and the start of a known line looks new. So only a verdict counts, and only in
     * a job whose passing runs print none. */
    PtSeverity severity = pt_line_severity(line);
    if (severity < PT_SEVERITY_VERDICT || pt_memory_usual(judge->options.memory)->passes_with_verdicts)
        return false;
    PtLineClue clue = pt_evidence_examine(judge->evidence, line, severity, 1);
    if (judge->mutes && pt_mute_matches(judge->mutes, line))
        return false;
    judge->counted_unfinished = line->number;
    return weigh(judge, line, &clue);
}

const PtAlert *pt_judge_alert(const PtJudge *judge)
{
    return judge->alerted ? &judge->alert : NULL;
}

bool pt_judge_first_opinion(const PtJudge *judge, uint64_t *line)
{
    *line = judge->crossed_line;
    return judge->crossed;
}

double pt_judge_probability(const PtJudge *judge)
{
    return fmax(fmax(judge->line_probability, judge->delay_probability), judge->second_probability);
}

double pt_judge_threshold(const PtJudge *judge)
{
    return judge->alerted ? judge->alert.threshold : judge->threshold;
}

const PtSummary *pt_judge_summary(const PtJudge *judge)
{
    return judge->summary;
}
