#include "cli/warn.h"

#include "base/redact.h"
#include "base/text.h"
#include "cli/command.h"

void pt_cli_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    g_autofree char *redacted = pt_redact(redactor, message, -1);
    g_autofree char *safe = pt_text_safe(redacted, -1, 0);
    fprintf(stderr, "portent: %s\n", safe);
}

void pt_cli_warn_text(const char *message)
{
    pt_cli_warn("%s", message);
}

void pt_cli_warn_of(const char *message, G_GNUC_UNUSED void *unused)
{
    pt_cli_warn("%s", message);
}
