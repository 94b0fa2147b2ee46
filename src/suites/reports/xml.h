/* A forgiving pull parser for the XML that test runners write. It takes any byte anywhere, and passes over document
 * type declarations: only character references and XML's five entities are decoded. docs/test-reports.md says why this
 * is not expat. */
#pragma once

#include "suites/reports/input.h"

#define PT_XML_MAX_ATTRIBUTES 48

typedef struct {
    PtSlice name, value;
} PtXmlAttribute;

/* Set `input`; the rest starts zeroed. Slices are valid until the next tag or text is read. */
typedef struct {
    PtInput *input;
    PtSlice name; /* of the current tag, without a namespace prefix */
    bool opens;   /* else it closes; <a/> does one and then the other */
    bool is_empty;
    int64_t depth; /* of open elements: not 0 at the end if the file was cut short */
    unsigned attribute_count;
    PtXmlAttribute attributes[PT_XML_MAX_ATTRIBUTES];
    char charset[32]; /* as declared, unless that is Unicode */
} PtXml;

/* Moves to the next tag. False at the end. */
bool pt_xml_next(PtXml *xml);

static inline bool pt_xml_opens(const PtXml *xml, const char *name)
{
    return xml->opens && pt_slice_equals(xml->name, name);
}

static inline bool pt_xml_closes(const PtXml *xml, const char *name)
{
    return !xml->opens && pt_slice_equals(xml->name, name);
}

/* An attribute's value as it is written; empty if it is missing. */
static inline PtSlice pt_xml_raw(const PtXml *xml, const char *name)
{
    for (unsigned i = 0; i < xml->attribute_count; i++)
        if (pt_slice_equals(xml->attributes[i].name, name))
            return xml->attributes[i].value;
    return (PtSlice){xml->name.at, xml->name.at};
}

/* Sets `out` to the decoded `raw`. Returns whether it is not empty. */
bool pt_xml_decode(const PtXml *xml, PtSlice raw, GString *out);

static inline bool pt_xml_get(const PtXml *xml, const char *name, GString *out)
{
    return pt_xml_decode(xml, pt_xml_raw(xml, name), out);
}

/* Reads the element that has just opened, up to its closing tag, as text: a stray "<" in captured output cannot start
 * a tag. Appends it to `out`, unless that is NULL. */
void pt_xml_read_text(PtXml *xml, GString *out);
