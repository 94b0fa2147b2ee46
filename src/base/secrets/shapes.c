#include "base/secrets/shapes.h"

#include "base/secrets/names.h"

/* Bounds on the work for each place that turns out to hold no secret. */
#define LOOK_BACK_BYTES 1024
#define LOOK_AHEAD_BYTES 512
#define RANDOM_MIN_BYTES 8
#define BARE_TOKEN_MIN_BYTES 16
#define NO_SECRET ((PtSlice){NULL, NULL})

typedef struct {
    PtSlice before; /* back to the start of the text, over line ends too */
    PtSlice match;
    PtSlice after; /* on to the end of the text, likewise */
} Site;

typedef struct Shape Shape;
struct Shape {
    const char *literal;
    PtSlice (*find)(const Shape *shape, Site site);
    size_t min_length; /* of what follows the literal, or of the value */
};

static char last_byte(PtSlice text)
{
    return text.at < text.end ? text.end[-1] : (char)'\n';
}

static PtSlice take_alnum_or(PtSlice *text, const char *others)
{
    const char *start = text->at;
    while (pt_slice_length(pt_slice_take_run(text, G_ASCII_ALNUM)) + pt_slice_skip(text, others))
        continue;
    return (PtSlice){start, text->at};
}

PtSlice pt_slice_take_base64(PtSlice *text)
{
    return take_alnum_or(text, "+/=");
}

static bool is_control(char byte)
{
    return (guchar)byte < ' ';
}

static PtSlice take_until(PtSlice *text, const char *stops)
{
    const char *start = text->at;
    while (text->at < text->end && !is_control(*text->at) && !pt_is_one_of(*text->at, stops))
        text->at++;
    return (PtSlice){start, text->at};
}

/* Spaces, and the colours that tools put between a name and its value. */
static bool skip_gap(PtSlice *text)
{
    bool spaced = pt_slice_skip(text, " \t");
    while (pt_slice_take(text, "\x1b[")) {
        pt_slice_skip(text, "0123456789;");
        pt_slice_take(text, "m");
        spaced |= pt_slice_skip(text, " \t") > 0;
    }
    return spaced;
}

/* Has digits among letters, or changes case more often than a CamelCase name. */
static bool looks_random(PtSlice value)
{
    size_t digits = 0;
    size_t humps = 0;
    size_t length = MIN(pt_slice_length(value), 64);
    for (size_t i = 0; i < length; i++) {
        digits += g_ascii_isdigit(value.at[i]);
        humps += i && g_ascii_isupper(value.at[i]) && g_ascii_islower(value.at[i - 1]);
    }
    return length >= RANDOM_MIN_BYTES && (digits || humps * 6 > length);
}

static PtSlice unless_placeholder(PtSlice value)
{
    return pt_value_is_placeholder(value) ? NO_SECRET : value;
}

static PtSlice prefixed_token(const Shape *shape, Site site)
{
    /* It may follow a colour's final m, an escape such as \n or %3D, but no other letter. */
    PtSlice before = {site.before.end - MIN(pt_slice_length(site.before), 4), site.before.end};
    size_t glued = pt_slice_length(pt_slice_take_last_run(&before, G_ASCII_ALNUM));
    if (glued && !pt_is_one_of(last_byte(before), "[;\\%"))
        return NO_SECRET;
    PtSlice body = take_alnum_or(&site.after, "_-.");
    pt_slice_trim(&body, ".");
    if (pt_slice_length(body) < shape->min_length)
        return NO_SECRET;
    bool shouted = g_ascii_isupper(site.match.at[1]) && g_ascii_isupper(body.at[0]);
    return shouted || looks_random(body) ? (PtSlice){site.match.at, body.end} : NO_SECRET;
}

static PtSlice aws_key_id(const Shape *shape, Site site)
{
    PtSlice body = pt_slice_take_run(&site.after, G_ASCII_UPPER | G_ASCII_DIGIT);
    bool fits = pt_slice_length(body) == shape->min_length && !g_ascii_isupper(last_byte(site.before));
    return fits ? (PtSlice){site.match.at, body.end} : NO_SECRET;
}

static PtSlice json_web_token(const Shape *shape, Site site)
{
    PtSlice token = prefixed_token(shape, site);
    bool long_header = pt_slice_length(token) >= LOOK_AHEAD_BYTES;
    return token.at && (long_header || pt_slice_find(token, ".eyJ")) ? token : NO_SECRET;
}

static PtSlice webhook_path(const Shape *shape, Site site)
{
    PtSlice path = take_alnum_or(&site.after, "/_-@");
    return pt_slice_length(path) >= shape->min_length ? path : NO_SECRET;
}

/* Takes `: `, `=` or `" => ` after a name. Returns ':' or '=', ' ' for a spaced `=`, or NUL. */
static char take_separator(PtSlice *text)
{
    pt_slice_skip(text, "\\\"']");
    bool spaced = skip_gap(text);
    if (pt_slice_starts(*text, "::") || pt_slice_starts(*text, "== "))
        return '\0';
    if (pt_slice_take(text, "=>") || pt_slice_take(text, ":")) {
        skip_gap(text);
        return ':';
    }
    if (!pt_slice_take(text, "="))
        return '\0';
    if (!spaced && pt_slice_starts(*text, " "))
        return '\0'; /* an empty value, and the next word is not it */
    skip_gap(text);
    return spaced ? ' ' : '=';
}

static PtSlice take_quoted(PtSlice *text)
{
    bool escaped = pt_slice_take(text, "\\");
    char quote = *text->at++;
    PtSlice value = {text->at, text->at};
    while (value.end < text->end && !is_control(*value.end) && *value.end != quote)
        value.end += !escaped && pt_slice_starts((PtSlice){value.end, text->end}, "\\\"") ? 2 : 1;
    if (escaped)
        pt_slice_trim(&value, "\\");
    return value;
}

static bool is_long_option(PtSlice before)
{
    before.at = before.end - MIN(pt_slice_length(before), 32);
    const char *end = before.end;
    while (pt_slice_length(pt_slice_take_last_run(&before, G_ASCII_LOWER)) + pt_slice_trim(&before, "-"))
        continue;
    return pt_slice_starts((PtSlice){before.end, end}, "--");
}

/* A shape's min_length is 1 for passwords, which may be any word, and more for tokens. */
static PtSlice assigned_value(const Shape *shape, Site site)
{
    PtSlice rest = site.after;
    if (pt_slice_ends(site.before, "CACHE") || pt_slice_ends(site.before, "PUBLIC") ||
        pt_slice_ends(site.before, "PublicKey"))
        return NO_SECRET;
    char separator = take_separator(&rest);
    if (!separator) {
        rest = site.after;
        if (!pt_slice_take(&rest, " ") || pt_slice_starts(rest, "-") || !is_long_option(site.before))
            return NO_SECRET;
        separator = '=';
    }
    bool quoted = pt_is_one_of(pt_slice_peek(rest, 0), "\"'") || pt_slice_starts(rest, "\\\"");
    bool is_password = shape->min_length == 1;
    PtSlice value = quoted ? take_quoted(&rest) : take_until(&rest, is_password ? " \"'" : " \"'&,;");
    if (pt_slice_length(value) < shape->min_length)
        return NO_SECRET;
    if (!quoted)
        pt_slice_trim(&value, ",;)");
    /* After a colon or a spaced `=` comes prose or code as often as a value. */
    bool is_code = pt_slice_find(value, "(") || pt_slice_ends(value, "[") || pt_slice_ends(value, "{");
    bool sure = is_password ? quoted || separator == '=' ||
                                  (separator == ':' && !is_code && pt_slice_length(value) >= PT_LITERAL_MIN_BYTES &&
                                   is_control(pt_slice_peek(rest, 0)))
                            : (quoted && !pt_slice_find(value, " ")) || (separator == '=' && !is_code);
    bool is_word = !quoted && !is_code;
    return sure || (is_word && looks_random(value)) ? unless_placeholder(value) : NO_SECRET;
}

static PtSlice authorization(const Shape *shape, Site site)
{
    static const char *const schemes[] = {"basic", "bearer", "token", "negotiate", "ntlm", "apikey", "bot", NULL};
    if (!take_separator(&site.after))
        return NO_SECRET;
    pt_slice_skip(&site.after, "[\\\"'");
    PtSlice first = take_until(&site.after, " \\\"',");
    if (pt_slice_is_any(first, schemes) && pt_slice_skip(&site.after, " "))
        return unless_placeholder(take_until(&site.after, " \\\"',"));
    return pt_slice_length(first) >= shape->min_length && looks_random(first) ? unless_placeholder(first) : NO_SECRET;
}

static PtSlice bearer_token(const Shape *shape, Site site)
{
    PtSlice token = take_alnum_or(&site.after, "-._~+/=");
    return pt_slice_length(token) >= shape->min_length && looks_random(token) ? token : NO_SECRET;
}

static PtSlice cookie(const Shape *shape, Site site)
{
    take_alnum_or(&site.after, "_-.");
    if (!pt_slice_take(&site.after, "="))
        return NO_SECRET;
    PtSlice values = take_until(&site.after, "\"'");
    return pt_slice_length(values) >= shape->min_length ? values : NO_SECRET;
}

/* curl's "-u name:password"; Docker's "-u 1000:1000" is none. */
static PtSlice curl_user(const Shape *shape, Site site)
{
    pt_slice_skip(&site.after, "\"'");
    take_alnum_or(&site.after, "_-.@");
    if (!pt_slice_take(&site.after, ":"))
        return NO_SECRET;
    PtSlice line = {site.before.end - MIN(pt_slice_length(site.before), LOOK_BACK_BYTES), site.before.end};
    const char *line_end = memrchr(line.at, '\n', pt_slice_length(line));
    line.at = line_end ? line_end : line.at;
    PtSlice password = pt_slice_find(line, "curl") ? take_until(&site.after, " \"'") : NO_SECRET;
    return pt_slice_length(password) >= shape->min_length ? unless_placeholder(password) : NO_SECRET;
}

static const Shape exact_shapes[] = {
    {"ghp_", prefixed_token, 30},
    {"gho_", prefixed_token, 30},
    {"ghu_", prefixed_token, 30},
    {"ghs_", prefixed_token, 30},
    {"ghr_", prefixed_token, 30},
    {"github_pat_", prefixed_token, 30},
    {"portent_", prefixed_token, 64},
    {"glpat-", prefixed_token, 20},
    {"glrt-", prefixed_token, 20},
    {"glcbt-", prefixed_token, 20},
    {"gldt-", prefixed_token, 20},
    {"glptt-", prefixed_token, 20},
    {"xoxb-", prefixed_token, 20},
    {"xoxp-", prefixed_token, 20},
    {"xapp-", prefixed_token, 20},
    {"npm_", prefixed_token, 36},
    {"pypi-AgE", prefixed_token, 40},
    {"AIza", prefixed_token, 35},
    {"ya29.", prefixed_token, 30},
    {"sk_live_", prefixed_token, 16},
    {"rk_live_", prefixed_token, 16},
    {"sk-ant-", prefixed_token, 30},
    {"sk-proj-", prefixed_token, 30},
    {"dckr_pat_", prefixed_token, 20},
    {"bkua_", prefixed_token, 30},
    {"hvs.", prefixed_token, 24},
    {"AGE-SECRET-KEY-", prefixed_token, 50},
    {"AKIA", aws_key_id, 16},
    {"ASIA", aws_key_id, 16},
    {"eyJh", json_web_token, 30},
    {"eyJ0", json_web_token, 30},
    {"eyJr", json_web_token, 30},
    {"hooks.slack.com/services/", webhook_path, 20},
    {"discord.com/api/webhooks/", webhook_path, 20},
    {"office.com/webhookb2/", webhook_path, 20},
    {"_PASS", assigned_value, 1},
    {"_PWD", assigned_value, 1},
    {"_KEY", assigned_value, 16},
    {"&sig", assigned_value, 16},
    {"-Signature", assigned_value, 16},
    {" -u ", curl_user, 1},
    {"--user ", curl_user, 1},
};

static const Shape any_case_shapes[] = {
    {"password", assigned_value, 1},
    {"passwd", assigned_value, 1},
    {"passphrase", assigned_value, 1},
    {"secret", assigned_value, 6},
    {"token", assigned_value, 8},
    {"apikey", assigned_value, 8},
    {"api_key", assigned_value, 8},
    {"api-key", assigned_value, 8},
    {"secret_key", assigned_value, 6},
    {"secretkey", assigned_value, 8},
    {"access_key", assigned_value, 8},
    {"accesskey", assigned_value, 8},
    {"accountkey", assigned_value, 8},
    {"_auth", assigned_value, 8},
    {"\"auth\"", assigned_value, 12},
    {"authorization", authorization, BARE_TOKEN_MIN_BYTES},
    {"bearer ", bearer_token, BARE_TOKEN_MIN_BYTES},
    {"cookie: ", cookie, RANDOM_MIN_BYTES},
};

void pt_shapes_add(PtLiterals *literals, unsigned first_tag)
{
    for (size_t i = 0; i < G_N_ELEMENTS(exact_shapes); i++)
        pt_literals_add(literals, exact_shapes[i].literal, false, first_tag++);
    for (size_t i = 0; i < G_N_ELEMENTS(any_case_shapes); i++)
        pt_literals_add(literals, any_case_shapes[i].literal, true, first_tag++);
}

PtSlice pt_shape_secret(unsigned shape, PtSlice text, PtSlice match)
{
    const size_t exact = G_N_ELEMENTS(exact_shapes);
    const Shape *rule = shape < exact ? &exact_shapes[shape] : &any_case_shapes[shape - exact];
    Site site = {{text.at, match.at}, match, {match.end, match.end + MIN(text.end - match.end, LOOK_AHEAD_BYTES)}};
    PtSlice secret = rule->find(rule, site);
    if (secret.at == secret.end || site.after.end - secret.end > RANDOM_MIN_BYTES)
        return secret;
    site.after.end = text.end; /* it may go on */
    PtSlice whole = rule->find(rule, site);
    return whole.at < whole.end ? whole : secret;
}

PtSlice pt_url_secret(PtSlice text, const char *at_sign)
{
    const char *limit = at_sign - MIN((size_t)(at_sign - text.at), LOOK_BACK_BYTES);
    PtSlice user = {at_sign, at_sign};
    for (unsigned at_signs = 0;; user.at--) {
        /* A password may hold a raw @ or two. A list of addresses must not be walked again and again. */
        if (user.at == limit || (guchar)user.at[-1] <= ' ' || user.at[-1] == '"' ||
            (user.at[-1] == '@' && ++at_signs > 2))
            return NO_SECRET;
        if (user.at[-1] == '/' && pt_slice_ends((PtSlice){limit, user.at}, "://"))
            break;
    }
    PtSlice password = user;
    PtSlice name = take_until(&password, ":/?");
    if (!pt_slice_length(password))
        return pt_slice_length(name) >= BARE_TOKEN_MIN_BYTES && looks_random(name) ? name : NO_SECRET;
    if (!pt_slice_take(&password, ":"))
        return NO_SECRET; /* the @ is in the path */
    PtSlice port = password;
    pt_slice_take_run(&port, G_ASCII_DIGIT);
    if (port.at > password.at && pt_slice_starts(port, "/"))
        return NO_SECRET;
    /* "TOKEN:x-oauth-basic@" */
    if (pt_slice_length(name) >= 2 * BARE_TOKEN_MIN_BYTES && looks_random(name))
        return user;
    return unless_placeholder(password);
}
