#include "logs/cause/passing.h"

#include "logs/memory/severity.h"

void pt_passing_summarise(const PtLine *lines, size_t count, void *summary)
{
    for (size_t i = 0; i < count; i++)
        pt_summary_add(summary, lines[i].signature, pt_line_severity(&lines[i]));
}
