/* One reader per report format. Each reads to the end of its input. */
#pragma once

#include "suites/reports/collector.h"
#include "suites/reports/xml.h"

/* These start with the root element as the current tag. */
void pt_read_junit(PtXml *xml, PtCollector *collector);
void pt_read_nunit(PtXml *xml, PtCollector *collector);
void pt_read_xunit(PtXml *xml, PtCollector *collector);
void pt_read_trx(PtXml *xml, PtCollector *collector);

void pt_read_go(PtInput *input, PtCollector *collector);
void pt_read_dart(PtInput *input, PtCollector *collector);
void pt_read_tap(PtInput *input, PtCollector *collector);
bool pt_is_go_build_failure(PtSlice line);
bool pt_is_tap_line(PtSlice line);

/* Reads CTRF or RSpec's, Mocha's or Jest's JSON, and returns which it was; NULL for none. */
const char *pt_read_json_document(PtInput *input, PtCollector *collector, bool *is_whole);
