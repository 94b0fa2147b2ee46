/* portent.ini, a server's channels file, and the files of .git that name the branch and commit. */
#include "../fuzz.h"

#include "base/checkout.h"
#include "cli/options.h"
#include "cli/settings.h"
#include "server/work/channels.h"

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

static void fuzz_channels(GBytes *input)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) channels = pt_channels_load(pt_fuzz_write("channels.ini", input), &error);
    pt_fuzz_check_refusal(channels, error);
    const PtProjectChannels *found = pt_channels_find(channels, "shop");
    g_assert_true(!found || found->plan.channels->len);
}

static void fuzz_checkout(GBytes *input)
{
    static const char *const files[] = {".git/HEAD", ".git/packed-refs", ".git/refs/heads/main",
                                        ".git/refs/remotes/origin/HEAD"};
    g_mkdir_with_parents(pt_fuzz_path(".git/refs/heads"), 0700);
    g_mkdir_with_parents(pt_fuzz_path(".git/refs/remotes/origin"), 0700);
    PtSlice rest = pt_fuzz_slice(input);
    if (pt_slice_find(rest, "..")) /* it would name a file outside the target's folder */
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(GBytes) text = pt_fuzz_take_message(&rest);
        pt_fuzz_write(files[i], text);
    }
    g_autoptr(PtCheckout) checkout = pt_checkout_new(pt_fuzz_path("."));
    g_assert_true(!checkout->commit || strlen(checkout->commit) == 40 || strlen(checkout->commit) == 64);
}

PT_FUZZ(channels, fuzz_channels, NULL, "[*]\n|comment|gerrit|summary|teams|\xff\xfe|\r\n|\"|,|=", 300)
PT_FUZZ(checkout, fuzz_checkout, NULL, PT_FUZZ_BREAK "|refs/heads/|main|.invalid|\r\n", 300)
PT_FUZZ(settings, fuzz_settings, NULL, "[watch]\n|[tests order]\n|\xef\xbb\xbf|\xff\xfe|\r\n|\n;|\"|\\|[de]|=", 1000)
