#include "logs/line/terminal.h"

#include "base/text.h"

#define MAX_PARAMETERS 8

typedef struct {
    PtLogState *state;
    PtLine *line;
    char *start; /* of the text on show */
    char *end;
    uint16_t pen;     /* colours switched on since the last CR */
    uint16_t colours; /* of the text on show */
    bool returned;    /* the next text replaces the text on show */
    bool past_prefix;
    bool had_marker;
} Screen;

static uint16_t palette_colour(unsigned index)
{
    static const uint16_t basic[8] = {0, PT_LINE_RED, PT_LINE_GREEN, PT_LINE_YELLOW};
    if (index < 16)
        return basic[index % 8];
    return index == 124 || index == 160 || index == 196 ? PT_LINE_RED : 0;
}

static uint16_t colours_of(const unsigned *parameters, size_t count)
{
    uint16_t colours = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned code = parameters[i];
        if (code == 38 || code == 48) {
            bool indexed = i + 2 < count && parameters[i + 1] == 5;
            colours |= indexed ? palette_colour(parameters[i + 2]) : 0;
            i += indexed ? 2 : 4;
            continue;
        }
        static const uint16_t by_code[128] = {
            [1] = PT_LINE_BOLD,    [31] = PT_LINE_RED,    [41] = PT_LINE_RED,    [91] = PT_LINE_RED,
            [101] = PT_LINE_RED,   [32] = PT_LINE_GREEN,  [42] = PT_LINE_GREEN,  [92] = PT_LINE_GREEN,
            [33] = PT_LINE_YELLOW, [43] = PT_LINE_YELLOW, [93] = PT_LINE_YELLOW,
        };
        colours |= by_code[code % G_N_ELEMENTS(by_code)];
    }
    return colours;
}

static inline void show(Screen *screen, const char *text, size_t length, const char *readable_end)
{
    if (screen->returned) {
        if (!length)
            return;
        if (screen->end > screen->start)
            screen->line->flags |= PT_LINE_OVERWRITTEN;
        screen->end = screen->start;
        screen->colours = 0;
        screen->returned = false;
    }
    pt_copy_text(screen->end, text, length, readable_end);
    screen->end += length;
    screen->colours |= length ? screen->pen : 0;
}

/* The CI system's prefix stands once, before all of a line's overwrites. */
static void take_prefix(Screen *screen)
{
    if (!pt_prefix_is_possible(screen->start))
        return;
    PtSlice text = {screen->start, screen->end};
    pt_prefix_take(&screen->state->clock, &text, screen->line);
    screen->start += text.at - screen->start;
}

static void return_carriage(Screen *screen)
{
    if (!screen->past_prefix)
        take_prefix(screen);
    screen->past_prefix = true;
    if (pt_markers_take_hidden(&screen->state->markers, (PtSlice){screen->start, screen->end}, screen->line)) {
        screen->end = screen->start;
        screen->had_marker = true;
    }
    screen->returned = true;
    screen->pen = 0;
}

static const char *follow_rare_escape(Screen *screen, PtSlice text)
{
    text.end = text.at + pt_text_escape_length(text.at, pt_slice_length(text));
    if (pt_slice_take(&text, "\x1b_bk;t=") && screen->line->time_us == PT_LINE_NO_TIME) {
        PtSlice digits = pt_slice_take_run(&text, G_ASCII_DIGIT);
        if (pt_slice_length(digits) <= 15 && pt_slice_length(text))
            screen->line->time_us = g_ascii_strtoll(digits.at, NULL, 10) * G_TIME_SPAN_MILLISECOND;
    }
    return text.end;
}

/* Returns where the sequence ends. A CR or LF follows `text`, and stops every loop here. */
static inline const char *follow_escape(Screen *screen, PtSlice text)
{
    if (text.at[1] != '[')
        return follow_rare_escape(screen, text);
    unsigned parameters[MAX_PARAMETERS];
    size_t count = 0;
    const char *at = text.at + 1;
    do {
        unsigned value = 0;
        while ((guchar)(*++at - '0') < 10)
            value = value % 1000 * 10 + (unsigned)(*at - '0');
        parameters[count++] = value;
    } while (*at == ';' && count < MAX_PARAMETERS);

    if (*at == 'm' && parameters[0] != 8) /* "conceal" may open a Jenkins note */
        screen->pen |= colours_of(parameters, count);
    else if (*at == 'G' && parameters[0] <= 1) /* "go to column 1" */
        return_carriage(screen);
    else if (*at != 'K')
        return follow_rare_escape(screen, text);
    return at + 1;
}

PtSlice pt_terminal_render(PtLogState *state, PtControlText *source, size_t start, size_t end, char *out, PtLine *line)
{
    Screen screen = {.state = state, .line = line};
    screen.start = screen.end = out;
    PtSlice rest = {source->bytes + start, source->bytes + end};
    const uint32_t *control = source->control;
    for (; *control < end; control++) {
        const char *at = source->bytes + *control;
        if (at < rest.at)
            continue;
        show(&screen, rest.at, (size_t)(at - rest.at), source->readable_end);
        if (*at == '\r') {
            return_carriage(&screen);
            rest.at = at + 1;
        } else {
            rest.at = follow_escape(&screen, (PtSlice){at, rest.end});
        }
    }
    source->control = control;
    show(&screen, rest.at, pt_slice_length(rest), source->readable_end);
    take_prefix(&screen);
    line->flags |= screen.colours;
    if (screen.had_marker && screen.end == screen.start)
        line->flags |= PT_LINE_RUNNER;
    return (PtSlice){screen.start, screen.end};
}
