/* The run that a call belongs to: what the CI system and the checkout say, overridden by the options. */
#include "cli/call_state.h"

/* The option's value, or NULL if it is empty or the command lacks the option. */
static const char *text_if_declared(const PtCall *call, const char *name)
{
    const char *text = pt_call_find_value(call, name) ? pt_call_text(call, name) : NULL;
    return text && *text ? text : NULL;
}

static void override(const PtCall *call, const char *name, char **field)
{
    const char *text = text_if_declared(call, name);
    if (text) {
        g_free(*field);
        *field = g_strdup(text);
    }
}

const PtRunContext *pt_call_context(PtCall *call)
{
    if (call->context)
        return call->context;
    g_auto(GStrv) environment = g_get_environ();
    PtRunContext *context = call->context = pt_context_new(environment, call->folder);
    override(call, "project", &context->project);
    override(call, "job", &context->job);
    override(call, "branch", &context->branch);
    override(call, "default-branch", &context->default_branch);
    override(call, "commit", &context->commit);
    override(call, "run", &context->run);
    if (text_if_declared(call, "run"))
        g_clear_pointer(&context->pipeline, g_free);
    override(call, "step", &context->step);
    if (text_if_declared(call, "attempt"))
        context->attempt = (int)MAX(1, pt_call_integer(call, "attempt"));
    if (context->job && text_if_declared(call, "leg")) {
        g_autofree char *job = context->job;
        context->job = pt_job_name(NULL, job, pt_call_text(call, "leg"));
    }
    g_autoptr(PtRedactor) redactor = pt_redactor_new((const char *const *)environment);
    pt_context_redact(context, redactor);
    return context;
}

const char *pt_call_named_job(PtCall *call)
{
    return text_if_declared(call, "job") ? pt_call_context(call)->job : NULL;
}
