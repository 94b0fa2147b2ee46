#include "base/text.h"
#include "cli/command.h"

void pt_cli_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *safe = pt_text_safe(message, -1, 0);
    fprintf(stderr, "portent: %s\n", safe);
}
