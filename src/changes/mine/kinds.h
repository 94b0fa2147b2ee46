/* What a file is for, from its path and its first lines. */
#pragma once

#include "changes/mine/lines.h"
#include "changes/mine/records.h"

PtFileKind pt_file_kind(const char *path, const PtLines *content);
PtCommentSyntax pt_comment_syntax(const char *path);
