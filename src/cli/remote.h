/* What the commands that take a CI service's address share. */
#pragma once

#include "app/ci/remote_run.h"
#include "cli/command.h"

/* It borrows from `call`. A command without --default-branch leaves that to the service. */
PtCiNaming pt_call_ci_naming(PtCall *call, bool has_default_branch_option);
