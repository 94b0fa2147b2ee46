#include "logs/cause/location.h"

#include "base/pattern.h"

enum {
    SEARCHED_BYTES = 1000
};

#define FILE_NAME                                                                                                      \
    "(?:[A-Za-z]:[\\\\/])?[\\w./"                                                                                      \
    "\\\\@+~-]*?(?:\\w\\.[A-Za-z][A-Za-z0-9+]{0,8}|Dockerfile|[Mm]akefile|Rakefile|Gemfile)"

/* Group 1 is the file and group 2 the line. The middle branch skips URLs and host:port, which look the same. */
#define POSITION                                                                                                       \
    "(?|File \"([^\"<]+)\", line (\\d+)|"                                                                              \
    "(?:\\b(?!file:)[a-z]+://\\S+|(?<![\\w./-])[\\w.-]+\\.(?:com|org|net|io|dev|local|internal):\\d+)(*SKIP)(*FAIL)|"  \
    "(?:file://|(?<![\\w./\\\\@+~-]))(" FILE_NAME                                                                      \
    ")(?::\\[?|\\((?=\\d+[,)])|:line |:? line |,? on line |, line )(\\d{1,9})\\b)"

#define LIBRARY                                                                                                        \
    "site-packages|dist-packages|node_modules|[(\\s](?:node:|internal/\\w+/\\w+\\.js)|/lib/python|/usr/(?:local/)?"    \
    "(?:lib|include|share|go)|/gems/|/vendor/|/rustc/|\\.cargo/|/pkg/mod/|/src/(?:runtime|testing)/|"                  \
    "\\bat "                                                                                                           \
    "(?:[\\w.]*/+)?(?:java|javax|jdk|sun|junit|scala|kotlin|org\\.(?:junit|gradle|hamcrest|assertj|opentest4j))\\."

static char *read_position(PtPattern *position, unsigned *line)
{
    size_t file_length = 0, digit_count = 0;
    const char *file = pt_pattern_group(position, 1, &file_length);
    const char *digits = pt_pattern_group(position, 2, &digit_count);
    g_autofree char *number = g_strndup(digits, digit_count);
    *line = (unsigned)g_ascii_strtoull(number, NULL, 10);
    return g_utf8_make_valid(file, (gssize)file_length);
}

char *pt_text_locate(const char *text, unsigned *line)
{
    g_autoptr(PtPattern) position = pt_pattern_builtin(POSITION);
    *line = 0;
    return pt_pattern_find(position, text, strnlen(text, SEARCHED_BYTES)) ? read_position(position, line) : NULL;
}

char *pt_place_locate(const PtSurvey *survey, const PtPlace *place, unsigned *line)
{
    g_autoptr(PtPattern) position = pt_pattern_builtin(POSITION);
    g_autoptr(PtPattern) library = pt_pattern_builtin(LIBRARY);
    char *best = NULL;
    int best_rank = 0;
    *line = 0;
    for (uint32_t i = place->span.first; i <= place->span.last; i++) {
        const PtNote *note = &survey->notes[i];
        size_t length = MIN(note->line->text_length, SEARCHED_BYTES);
        if (note->line->lane != survey->notes[place->key].line->lane ||
            !pt_pattern_find(position, note->line->text, length))
            continue;
        size_t file_length = 0;
        const char *file = pt_pattern_group(position, 1, &file_length);
        int rank = 1 + (i == place->key) + 2 * !pt_pattern_find(library, note->line->text, length);
        bool innermost_is_last = file_length > 3 && g_strstr_len(file + file_length - 3, 3, ".py");
        if (rank < best_rank || (rank == best_rank && !innermost_is_last))
            continue;
        g_free(best);
        best = read_position(position, line);
        best_rank = rank;
    }
    return best;
}
