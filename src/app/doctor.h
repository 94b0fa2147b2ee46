/* Checks of everything that Portent leans on. They change nothing. */
#pragma once

#include "base/context.h"
#include "base/output.h"

typedef enum {
    PT_FINDING_OK,
    PT_FINDING_ABSENT,  /* something optional */
    PT_FINDING_WARNING, /* Portent works, but less well */
    PT_FINDING_FAULT,   /* commands will fail, or record nothing */
} PtFindingLevel;

typedef struct PtDoctor PtDoctor;

PtDoctor *pt_doctor_new(void);
void pt_doctor_free(PtDoctor *doctor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtDoctor, pt_doctor_free)

/* Adds a finding, redacted, unless it is there already. `advice` is NULL if none is needed or the finding holds it. */
void pt_doctor_add(PtDoctor *doctor, const char *check, PtFindingLevel level, const char *advice, const char *format,
                   ...) G_GNUC_PRINTF(5, 6);

void pt_doctor_check_store(PtDoctor *doctor, const char *path);
void pt_doctor_check_git(PtDoctor *doctor);
void pt_doctor_check_libraries(PtDoctor *doctor);
void pt_doctor_check_server(PtDoctor *doctor, const char *url, const char *project);
void pt_doctor_check_context(PtDoctor *doctor, const PtRunContext *context);

int pt_doctor_count(const PtDoctor *doctor, PtFindingLevel level);
void pt_doctor_write(const PtDoctor *doctor, const PtRunContext *context, PtOutput *out);
