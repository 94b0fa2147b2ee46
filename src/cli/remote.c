#include "cli/remote.h"

PtCiNaming pt_call_ci_naming(PtCall *call, bool has_default_branch_option)
{
    const PtRunContext *context = pt_call_context(call);
    bool stated = has_default_branch_option && pt_call_given(call, "default-branch");
    return (PtCiNaming){.project = context->project,
                        .job = pt_call_named_job(call),
                        .default_branch = stated ? context->default_branch : NULL,
                        .checkout_branch = context->default_branch};
}
