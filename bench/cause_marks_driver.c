/* cause_marks_driver DATA MODEL JOB...: replays those jobs of LogChunks through the cause finder, while a simulated
 * developer marks each log by its labels. Prints "habit,hit1,hit3" for each habit and log. */
#include "logs/cause/corpus.h"
#include "logs/cause/finder.h"

#include <stdio.h>
#include <string.h>

typedef enum {
    NO_MARKS,
    FIRST_CAUSE,
    CORRECTIONS,
    SOME_STRAY,
    ONE_STRAY_RIGHT,
    ONE_STRAY_WRONG,
    HABIT_COUNT
} Habit;

static const char *const HABITS[] = {"no marks",     "first cause only",     "corrections",
                                     "1 in 5 stray", "one stray right mark", "one stray wrong mark"};

#define STRAY_SHARE 0.2

static const PtLine *line_at(const PtLabelledLog *log, uint64_t number)
{
    return &g_array_index(log->lines, PtLine, number - 1);
}

/* The first labelled line with an error word, else the first that says something. */
static const PtLine *find_right_line(const PtLabelledLog *log)
{
    const PtLine *first = NULL;
    for (uint64_t number = 1; number <= log->lines->len; number++) {
        const PtLine *line = line_at(log, number);
        if (line->flags & PT_LINE_BLANK || !pt_labelled_log_blames(log, number))
            continue;
        if (line->words & PT_WORDS_GREP)
            return line;
        first = first ? first : line;
    }
    return first;
}

static const PtLine *pick_any_line(const PtLabelledLog *log, GRand *dice)
{
    for (;;) {
        const PtLine *line = line_at(log, (uint64_t)g_rand_int_range(dice, 0, (gint32)log->lines->len) + 1);
        if (!(line->flags & PT_LINE_BLANK))
            return line;
    }
}

static void add_mark(GArray *marks, const PtLabelledLog *log, const PtLine *line, PtVote vote, const PtLine *first)
{
    if (!line)
        return;
    g_autofree char *text = g_strstrip(g_utf8_make_valid(line->text, line->text_length));
    PtCauseMark mark = {.line = (int64_t)line->number,
                        .vote = vote,
                        .signature = line->signature,
                        .rival = first ? first->signature : 0,
                        .text = g_string_chunk_insert(log->text, text)};
    g_array_prepend_val(marks, mark);
}

static void mark_log(GArray *marks, const PtLabelledLog *log, const PtLine *first, Habit habit, GRand *dice)
{
    bool stray = habit >= ONE_STRAY_RIGHT || (habit == SOME_STRAY && g_rand_double(dice) < STRAY_SHARE);
    bool right = !stray && first && pt_labelled_log_blames(log, first->number);
    if (habit != ONE_STRAY_RIGHT)
        add_mark(marks, log, first, right ? PT_VOTE_RIGHT : PT_VOTE_WRONG, first);
    if (!right && habit != FIRST_CAUSE && habit != ONE_STRAY_WRONG)
        add_mark(marks, log, stray ? pick_any_line(log, dice) : find_right_line(log), PT_VOTE_RIGHT, first);
}

static PtCauses *rank(const PtCauseModel *model, const PtLabelledLog *log, const GArray *marks)
{
    g_autoptr(PtCauseLessons) lessons = pt_cause_lessons_new();
    for (guint i = 0; i < marks->len; i++)
        pt_cause_lessons_add(lessons, &g_array_index(marks, PtCauseMark, i), false);
    g_autoptr(PtCauseFinder) finder = pt_cause_finder_new(&(PtCauseOptions){.model = model, .failed = true}, NULL);
    pt_cause_finder_feed(line_at(log, 1), log->lines->len, finder);
    return pt_cause_finder_finish(finder, lessons, PT_DEFAULT_CAUSES);
}

static void replay(const PtCauseModel *model, const GPtrArray *logs, Habit habit, GRand *dice)
{
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(PtCauseMark));
    for (guint i = 0; i < logs->len; i++) {
        const PtLabelledLog *log = logs->pdata[i];
        g_autoptr(PtCauses) causes = rank(model, log, marks);
        size_t place = 0;
        while (place < causes->count && !pt_labelled_log_blames(log, causes->items[place].line))
            place++;
        printf("%s,%d,%d\n", HABITS[habit], !place && causes->count, place < causes->count);
        if (habit != NO_MARKS && (habit < ONE_STRAY_RIGHT || !i))
            mark_log(marks, log, causes->count ? line_at(log, causes->items->line) : NULL, habit, dice);
    }
}

/* A log's file bears its Travis number, and those rise with time. */
static int by_time(const void *left, const void *right)
{
    return strverscmp((*(const PtLabelledLog *const *)left)->path, (*(const PtLabelledLog *const *)right)->path);
}

int main(int count, char **arguments)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) corpus = count > 3 ? pt_cause_corpus_load(arguments[1], &error) : NULL;
    g_autoptr(PtCauseModel) model = corpus ? pt_cause_model_load((const char *[]){arguments[2], NULL}, &error) : NULL;
    if (!model) {
        fprintf(stderr, "%s\n", error ? error->message : "usage: cause_marks_driver DATA MODEL JOB...");
        return 1;
    }
    for (int job = 3; job < count; job++) {
        g_autoptr(GPtrArray) logs = g_ptr_array_new();
        for (guint i = 0; i < corpus->len; i++)
            if (g_str_equal(((PtLabelledLog *)corpus->pdata[i])->job, arguments[job]))
                g_ptr_array_add(logs, corpus->pdata[i]);
        g_ptr_array_sort(logs, by_time);
        g_autoptr(GRand) dice = g_rand_new_with_seed(g_str_hash(arguments[job]));
        for (Habit habit = 0; habit < HABIT_COUNT; habit++)
            replay(model, logs, habit, dice);
    }
    return 0;
}
