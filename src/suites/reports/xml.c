#include "suites/reports/xml.h"

#define CDATA_START "<![CDATA["
#define LONGEST_REFERENCE 12

static inline bool is_space(char byte)
{
    return (unsigned char)byte <= ' ';
}

static inline bool ends_name(char byte)
{
    static const bool ends[256] = {['>'] = true, ['/'] = true,  ['='] = true,  [' '] = true,
                                   ['<'] = true, ['\t'] = true, ['\n'] = true, ['\r'] = true};
    return ends[(unsigned char)byte];
}

/* The character that the reference at the start of `text` stands for; moves past it. One we do not know stays text. */
static gunichar take_reference(PtSlice *text)
{
    static const char *const names[] = {"&lt;", "&gt;", "&quot;", "&amp;", "&apos;"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (pt_slice_take(text, names[i]))
            return (gunichar) "<>\"&'"[i];
    PtSlice rest = *text;
    bool is_hex = pt_slice_take(&rest, "&#x");
    if (is_hex || pt_slice_take(&rest, "&#")) {
        rest.end = rest.at + MIN(pt_slice_length(rest), 9);
        PtSlice digits = pt_slice_take_run(&rest, is_hex ? G_ASCII_XDIGIT : G_ASCII_DIGIT);
        if (digits.at < digits.end && pt_slice_take(&rest, ";")) {
            gunichar code = (gunichar)g_ascii_strtoull(digits.at, NULL, is_hex ? 16 : 10);
            text->at = rest.at;
            return !code ? ' ' : g_unichar_validate(code) ? code : 0xFFFD;
        }
    }
    text->at++;
    return '&';
}

static void append_text(const PtXml *xml, PtSlice text, bool has_references, GString *out)
{
    if (!out || out->len >= PT_REPORT_TEXT_BYTES || text.at == text.end)
        return;
    g_autofree char *converted = NULL;
    gsize size;
    if (xml->charset[0] &&
        (converted = g_convert(text.at, (gssize)pt_slice_length(text), "UTF-8", xml->charset, NULL, &size, NULL)))
        text = (PtSlice){converted, converted + size};
    while (text.at < text.end && out->len < PT_REPORT_TEXT_BYTES) {
        const char *reference = has_references ? memchr(text.at, '&', pt_slice_length(text)) : NULL;
        pt_report_text_append(out, text.at, reference ? reference : text.end);
        if (!reference)
            break;
        text.at = reference;
        g_string_append_unichar(out, take_reference(&text));
    }
}

bool pt_xml_decode(const PtXml *xml, PtSlice raw, GString *out)
{
    out->len = 0;
    out->str[0] = '\0';
    append_text(xml, raw, true, out);
    return out->len > 0;
}

/* Moves to the next `mark`, appending what comes before it to `out`. */
static bool seek(PtXml *xml, const char *mark, GString *out)
{
    PtInput *input = xml->input;
    bool is_markup = mark[0] == '<';
    for (;;) {
        size_t size = pt_slice_length(input->unread);
        const char *found = is_markup ? memchr(input->unread.at, '<', size) : pt_slice_find(input->unread, mark);
        if (!found && (!out || out->len >= PT_REPORT_TEXT_BYTES || size > 8 * PT_REPORT_TEXT_BYTES)) {
            PtSlice passed = {input->unread.at, input->unread.end - MIN(size, LONGEST_REFERENCE)};
            append_text(xml, passed, is_markup, out);
            input->unread.at = passed.end;
        }
        if (found) {
            append_text(xml, (PtSlice){input->unread.at, found}, is_markup, out);
            input->unread.at = found;
            return true;
        }
        if (!pt_input_more(input)) {
            input->unread.at = input->unread.end;
            return false;
        }
    }
}

/* Passes a comment or a CDATA section, if one starts here. */
static bool pass_section(PtXml *xml, GString *out)
{
    PtSlice *unread = &xml->input->unread;
    bool is_text = pt_slice_take(unread, CDATA_START);
    if (!is_text && !pt_slice_take(unread, "<!--"))
        return false;
    if (seek(xml, is_text ? "]]>" : "-->", is_text ? out : NULL))
        unread->at += 3;
    return true;
}

/* Reads the attributes from `at`. Returns the byte after the tag, or NULL if the tag goes on past `end`. */
static const char *parse_attributes(PtXml *xml, const char *at, const char *end)
{
    xml->attribute_count = 0;
    while (at < end) {
        if (*at == '>' || *at == '<') {
            xml->is_empty = at[-1] == '/';
            return at + (*at == '>');
        }
        if (ends_name(*at)) {
            at++;
            continue;
        }
        PtSlice name = {at, at};
        while (name.end < end && !ends_name(*name.end))
            name.end++;
        for (at = name.end; at < end && (*at == '=' || is_space(*at));)
            at++;
        if (at == end || (*at != '"' && *at != '\''))
            continue;
        const char *closing = memchr(at + 1, *at, (size_t)(end - at - 1));
        if (!closing)
            return NULL;
        if (xml->attribute_count < PT_XML_MAX_ATTRIBUTES)
            xml->attributes[xml->attribute_count++] = (PtXmlAttribute){name, {at + 1, closing}};
        at = closing + 1;
    }
    return NULL;
}

static bool read_tag(PtXml *xml)
{
    PtInput *input = xml->input;
    do {
        const char *end = input->unread.end, *at = input->unread.at + 1;
        xml->opens = *at != '/';
        at += !xml->opens;
        for (xml->name.at = at; at < end && !ends_name(*at); at++)
            if (*at == ':')
                xml->name.at = at + 1;
        xml->name.end = at;
        const char *after = parse_attributes(xml, at, end);
        if (after) {
            input->unread.at = after;
            return true;
        }
    } while (pt_input_more(input));
    input->unread.at = input->unread.end;
    xml->is_empty = false;
    xml->depth += !xml->depth;
    return false;
}

/* .NET declares UTF-16 in files that it saves as UTF-8, and real UTF-16 is already converted. */
static void note_charset(PtXml *xml)
{
    PtSlice declared = pt_xml_raw(xml, "encoding");
    size_t length = pt_slice_length(declared);
    if (length > 3 && length < sizeof xml->charset && g_ascii_strncasecmp(declared.at, "utf", 3) != 0)
        g_snprintf(xml->charset, sizeof xml->charset, "%.*s", (int)length, declared.at);
}

bool pt_xml_next(PtXml *xml)
{
    if (xml->is_empty) {
        xml->opens = xml->is_empty = false;
        xml->depth--;
        return true;
    }
    PtInput *input = xml->input;
    while (seek(xml, "<", NULL)) {
        pt_input_want(input, strlen(CDATA_START));
        char first = pt_slice_peek(input->unread, 1);
        if (first == '!' && pass_section(xml, NULL))
            continue;
        if (!g_ascii_isalpha(first) && !pt_is_one_of(first, "/?!_")) {
            input->unread.at++;
            continue;
        }
        if (!read_tag(xml))
            break;
        if (first == '?' || first == '!') {
            if (pt_slice_equals(xml->name, "?xml"))
                note_charset(xml);
            xml->is_empty = false;
            continue;
        }
        xml->is_empty &= xml->opens;
        xml->depth += xml->opens ? 1 : -1;
        return true;
    }
    return false;
}

void pt_xml_read_text(PtXml *xml, GString *out)
{
    if (xml->is_empty)
        return;
    char name[32];
    size_t length = MIN(pt_slice_length(xml->name), sizeof name);
    memcpy(name, xml->name.at, length);
    PtInput *input = xml->input;
    while (seek(xml, "<", out)) {
        pt_input_want(input, 2 * sizeof name);
        PtSlice tag = input->unread;
        if (pt_slice_take(&tag, "</")) {
            PtSlice prefixed = {tag.at, tag.at + MIN(pt_slice_length(tag), sizeof name)};
            pt_slice_take_run(&prefixed, G_ASCII_ALNUM);
            if (pt_slice_take(&prefixed, ":"))
                tag.at = prefixed.at;
            if (pt_slice_length(tag) > length && memcmp(tag.at, name, length) == 0 && ends_name(tag.at[length]))
                return;
        }
        if (!pass_section(xml, out)) {
            pt_report_text_append(out, input->unread.at, input->unread.at + 1);
            input->unread.at++;
        }
    }
}
