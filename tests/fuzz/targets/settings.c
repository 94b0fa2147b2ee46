/* portent.ini. */
#include "../fuzz.h"

#include "cli/options.h"
#include "cli/settings.h"

static void fuzz_settings(GBytes *input)
{
    pt_fuzz_write("portent.ini", input);
    g_autoptr(GError) error = NULL;
    g_autoptr(PtSettings) settings = pt_settings_load(pt_fuzz_path("."), &error);
    pt_fuzz_check_refusal(settings, error);
    for (const PtCommand *const *command = pt_commands(); settings && *command; command++) {
        g_autoptr(GPtrArray) options = pt_options_of(*command);
        for (guint i = 0; i < options->len; i++)
            if (((const PtOption *)options->pdata[i])->setting)
                g_free(pt_settings_lookup(settings, *command, options->pdata[i]));
    }
}

PT_FUZZ(settings, fuzz_settings, NULL, "[watch]\n|[tests order]\n|\xef\xbb\xbf|\xff\xfe|\r\n|\n;|\"|\\|[de]|=", 1000)
