/* What a file is for, from its path, its attributes and its first lines. */
#pragma once

#include "changes/mine/lines.h"
#include "changes/mine/records.h"
#include "git/attributes.h"

PtFileKind pt_file_kind(const char *path, const PtLines *content, const PtAttributes *attributes);
PtCommentSyntax pt_comment_syntax(const char *path);
