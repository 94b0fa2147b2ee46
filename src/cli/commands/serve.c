#include "base/units.h"
#include "cli/storage.h"
#include "cli/warn.h"
#include "server/server.h"
#include "server/work/channels.h"

static const PtOption options[] = {
    PT_SERVER_STORE_OPTION,
    PT_SETTING("listen", PT_OPTION_TEXT, "HOST:PORT", "Where to listen; port 0 picks a free one", "127.0.0.1:7678"),
    PT_SETTING("public-url", PT_OPTION_TEXT, "URL", "The address that people use, as behind a proxy", NULL),
    PT_SETTING("allow-host", PT_OPTION_LIST, "NAME", "Another name that clients call the server by", NULL),
    PT_SETTING("tls-cert", PT_OPTION_FILE, "FILE", "Serve HTTPS with this certificate chain (PEM)", NULL),
    PT_SETTING("tls-key", PT_OPTION_FILE, "FILE", "The certificate's private key (PEM)", NULL),
    PT_SETTING("max-connections", PT_OPTION_INTEGER, "N", "Connections to hold at once", "10000"),
    PT_SETTING("max-rate", PT_OPTION_INTEGER, "N", "Requests a second, of one token or address; 0 for any", "20000"),
    PT_SETTING("idle-timeout", PT_OPTION_TEXT, "DURATION", "Close a connection that is unused for this long", "75s"),
    PT_SETTING("follow", PT_OPTION_LIST, "[PROJECT=]URL", "Let webhooks name the GitLab or Jenkins jobs below this",
               NULL),
    PT_SETTING("max-follows", PT_OPTION_INTEGER, "N", "Jobs to follow at once", "32"),
    PT_SETTING("poll", PT_OPTION_TEXT, "DURATION", "How often to ask for a followed job's log", "3s"),
    PT_SETTING("table-model", PT_OPTION_LIST, "FILE", "Predict rows by this model, under its file name", NULL),
    PT_SETTING("channels", PT_OPTION_FILE, "FILE", "Send each project's verdicts to the channels in this file", NULL),
    PT_SETTING("no-retrain", PT_OPTION_FLAG, NULL, "Fit no models in the background", NULL),
    PT_RECORDING_OPTIONS,
    {0},
};

static bool run(PtCall *call, GError **error)
{
    const char *channels_path = pt_call_text(call, "channels");
    g_autoptr(GHashTable) channels = NULL;
    if (channels_path && !(channels = pt_channels_load(channels_path, error)))
        return false;
    PtServerOptions settings = {.store = pt_call_store_path(call),
                                .listen = pt_call_text(call, "listen"),
                                .public_url = pt_call_text(call, "public-url"),
                                .allowed_hosts = pt_call_list(call, "allow-host"),
                                .tls_certificate = pt_call_text(call, "tls-cert"),
                                .tls_key = pt_call_text(call, "tls-key"),
                                .max_connections = pt_call_integer(call, "max-connections"),
                                .max_rate = pt_call_integer(call, "max-rate"),
                                .table_models = pt_call_list(call, "table-model"),
                                .channels = channels,
                                .retrains = !pt_call_flag(call, "no-retrain"),
                                .follow = pt_call_list(call, "follow"),
                                .max_follows = pt_call_integer(call, "max-follows"),
                                .warn = pt_cli_warn_text};
    if (!pt_call_duration(call, "idle-timeout", &settings.idle_seconds, error) ||
        !pt_call_duration(call, "poll", &settings.poll_seconds, error) ||
        !pt_call_recording(call, &settings.recording, &settings.retention, error))
        return false;
    if (settings.idle_seconds < 1 || settings.idle_seconds > 86400 || settings.max_connections < 1)
        return pt_fail(error, PT_ERROR_USAGE, "--idle-timeout is from 1s to 1d, and --max-connections at least 1");
    g_autoptr(PtServer) server = pt_server_new(&settings, error);
    if (!server)
        return false;
    printf("Listening on %s\n", pt_server_url(server));
    fflush(stdout);
    pt_server_run(server);
    return true;
}

const PtCommand pt_command_serve = {
    .name = "serve",
    .summary = "Serve a team's store: the dashboard, the API and webhooks",
    .description = "On the loopback address it needs no token until `portent token create` has made one.\n"
                   "Any other address, --public-url and --allow-host need tokens.\n"
                   "SIGTERM ends it once the requests in hand are answered.",
    .topic = PT_TOPIC_TEAM,
    .options = options,
    .run = run,
};
