/* What an editor says to the language server. Each message of an input is framed, unless it has a header already. */
#include "../fuzz.h"

#include "base/error.h"
#include "editor/chore.h"
#include "editor/server.h"

#include <stdio.h>
#include <stdlib.h>

bool __real_pt_chore_stop(PtChore *chore, gint64 deadline);
bool __wrap_pt_chore_stop(PtChore *chore, gint64 deadline);

/* The program would end with its threads still at work, but this process goes on. */
bool __wrap_pt_chore_stop(PtChore *chore, gint64 deadline)
{
    return __real_pt_chore_stop(chore, deadline + G_TIME_SPAN_HOUR);
}

static PtRisk *assess(G_GNUC_UNUSED const PtRepo *repo, G_GNUC_UNUSED void *data, GError **error)
{
    pt_error_set(error, PT_ERROR_NOT_FOUND, "there is no change");
    return NULL;
}

/* Whatever folder the input names, the server sees only the target's own. */
static bool open_workspace(PtWorkspace *workspace, G_GNUC_UNUSED void *data, G_GNUC_UNUSED GError **error)
{
    g_free(workspace->real_root);
    workspace->real_root = realpath(pt_fuzz_path("."), NULL);
    workspace->store_path = pt_fuzz_path("store.db");
    workspace->project = "default";
    workspace->assess = assess;
    return true;
}

static void fuzz_editor(GBytes *input)
{
    g_autoptr(GString) stream = g_string_new(NULL);
    for (PtSlice rest = pt_fuzz_slice(input); rest.at < rest.end;) {
        g_autoptr(GBytes) bytes = pt_fuzz_take_message(&rest);
        PtSlice text = pt_fuzz_slice(bytes);
        g_autoptr(GString) message = g_string_new_len(text.at, (gssize)pt_slice_length(text));
        g_string_replace(message, "ROOT", pt_fuzz_path("."), 0);
        if (!g_ascii_isalpha(*message->str))
            g_string_append_printf(stream, "Content-Length: %zu\r\n\r\n", message->len);
        g_string_append_len(stream, message->str, (gssize)message->len);
    }
    char *said = NULL;
    size_t size = 0;
    FILE *in = fmemopen(stream->str, stream->len + 1, "r"), *out = open_memstream(&said, &size);
    g_assert_true(pt_editor_serve(in, out, open_workspace, NULL).settled);
    fclose(in);
    fclose(out);
    g_assert_true(!size || (g_str_has_prefix(said, "Content-Length: ") && g_utf8_validate_len(said, size, NULL)));
    free(said);
}

PT_FUZZ(editor, fuzz_editor, NULL, PT_FUZZ_BREAK "|Content-Length: |\r\n\r\n|null|[]|\\u0000|%00|%ff|/../|\"id\":1,",
        100)
