/* Reports that are one JSON object. The name of the list of tests tells them apart. */
#include "suites/reports/formats.h"
#include "suites/reports/json.h"
#include "suites/reports/outcome.h"

#include <math.h>

/* Every format lists the paths of its fields in this order; "-" is one that it lacks. */
enum {
    NAME,
    STATUS,
    DURATION,
    MESSAGE,
    FILE_PATH,
    RETRIES,
    SUITE,
    FLAKY
};

static const char *const ctrf_paths[] = {"name",    "status", "duration", "message", "filePath",
                                         "retries", "suite",  "flaky",    NULL};
static const char *const rspec_paths[] = {"full_description", "status", "run_time", "exception.message",
                                          "file_path",        "-",      "id",       NULL};
static const char *const mocha_paths[] = {"fullTitle", "-", "duration", "err.message", "file", "currentRetry", NULL};
static const char *const jest_paths[] = {"fullName", "status", "duration", "failureMessages", "-", "invocations", NULL};

static PtCase case_of(PtCollector *collector, const PtJsonRecord *record, double seconds_per_unit)
{
    double retries = pt_json_field_number(record, RETRIES);
    PtCase found = {
        .owner = pt_json_field(record, FILE_PATH),
        .name = pt_json_field(record, NAME),
        .file = pt_json_field(record, FILE_PATH),
        .message = pt_json_field(record, MESSAGE),
        .seconds = pt_json_field_number(record, DURATION) * seconds_per_unit,
        .outcome = PT_RAN_SKIPPED,
        .retries = retries > 0 ? (unsigned)MIN(retries, UINT16_MAX) : 0,
    };
    const char *status = record->values[STATUS]->str;
    if (!pt_ran_parse(pt_json_field(record, STATUS), &found.outcome) && *status && !g_str_equal(status, "other"))
        pt_collector_warn(collector, "the unknown status \"%s\" counts as skipped", status);
    return found;
}

/* Moves to the next object of the array that was entered. */
static bool next_record(PtJson *json, PtJsonRecord *record)
{
    while (pt_json_next_item(json))
        if (pt_json_read_record(json, record))
            return true;
    return false;
}

static bool read_ctrf_results(PtJson *json, PtCollector *collector)
{
    g_auto(PtJsonRecord) record = pt_json_record(ctrf_paths);
    bool has_tests = false;
    while (pt_json_next_member(json)) {
        if (!g_str_equal(json->key, "tests")) {
            pt_json_skip(json);
        } else if (pt_json_enter(json, '[')) {
            has_tests = true;
            while (next_record(json, &record)) {
                PtCase found = case_of(collector, &record, 0.001);
                if (record.values[SUITE]->len)
                    found.owner = pt_json_field(&record, SUITE);
                if (found.outcome == PT_RAN_PASSED && pt_json_field_is(&record, FLAKY, "true"))
                    found.retries = MAX(found.retries, 1);
                pt_collector_add(collector, &found);
            }
        }
    }
    return has_tests;
}

static void read_rspec_examples(PtJson *json, PtCollector *collector)
{
    g_auto(PtJsonRecord) record = pt_json_record(rspec_paths);
    while (next_record(json, &record)) {
        PtCase found = case_of(collector, &record, 1);
        /* A shared example's file is where it is written; its id, "FILE[1:2]", has the one that runs it. */
        const char *id = record.values[SUITE]->str, *bracket = strrchr(id, '[');
        if (bracket)
            found.owner = found.file = (PtSlice){id, bracket};
        pt_collector_add(collector, &found);
    }
}

static void read_mocha_list(PtJson *json, PtCollector *collector, PtRan outcome)
{
    g_auto(PtJsonRecord) record = pt_json_record(mocha_paths);
    while (next_record(json, &record)) {
        PtCase found = case_of(collector, &record, 0.001);
        found.outcome = outcome;
        pt_collector_add(collector, &found);
    }
}

/* The file's name follows its tests. */
static void read_jest_file(PtJson *json, PtCollector *collector, PtJsonRecord *record)
{
    g_autoptr(GString) file = g_string_new(NULL), status = g_string_new(NULL), message = g_string_new(NULL);
    while (pt_json_next_member(json)) {
        if (g_str_equal(json->key, "name") || g_str_equal(json->key, "testFilePath"))
            pt_json_read_text(json, file);
        else if (g_str_equal(json->key, "status"))
            pt_json_read_text(json, status);
        else if (g_str_equal(json->key, "message"))
            pt_json_read_text(json, message);
        else if (!g_str_equal(json->key, "assertionResults") && !g_str_equal(json->key, "testResults"))
            pt_json_skip(json);
        else if (pt_json_enter(json, '['))
            while (next_record(json, record)) {
                PtCase found = case_of(collector, record, 0.001);
                found.retries -= found.retries > 0; /* Jest counts the first attempt too */
                pt_collector_hold(collector, &found);
            }
    }
    bool any_failed = false;
    for (guint i = 0; i < collector->held->len; i++) {
        PtCase *found = pt_collector_held(collector, i);
        found->owner = found->file = pt_slice_of(file);
        any_failed |= found->outcome == PT_RAN_FAILED;
    }
    if (!any_failed && g_str_equal(status->str, "failed"))
        pt_collector_hold(collector, &(PtCase){.owner = pt_slice_of(file),
                                               .name = pt_slice_of_text("loading"),
                                               .file = pt_slice_of(file),
                                               .message = pt_slice_of(message),
                                               .seconds = NAN,
                                               .outcome = PT_RAN_FAILED,
                                               .is_no_test = true});
    pt_collector_release(collector);
}

static void read_jest_files(PtJson *json, PtCollector *collector)
{
    g_auto(PtJsonRecord) record = pt_json_record(jest_paths);
    while (pt_json_next_item(json))
        if (pt_json_enter(json, '{'))
            read_jest_file(json, collector, &record);
}

/* Returns the format that the current member belongs to, or NULL. */
static const char *read_member(PtJson *json, PtCollector *collector)
{
    static const char *const mocha_lists[] = {
        [PT_RAN_SKIPPED] = "pending", [PT_RAN_PASSED] = "passes", [PT_RAN_FAILED] = "failures"};
    if (g_str_equal(json->key, "results"))
        return pt_json_enter(json, '{') && read_ctrf_results(json, collector) ? "CTRF" : NULL;
    bool is_rspec = g_str_equal(json->key, "examples"), is_jest = g_str_equal(json->key, "testResults");
    size_t list = 0;
    while (list < G_N_ELEMENTS(mocha_lists) && g_strcmp0(json->key, mocha_lists[list]) != 0)
        list++;
    if (!is_rspec && !is_jest && list == G_N_ELEMENTS(mocha_lists)) {
        pt_json_skip(json);
        return NULL;
    }
    if (!pt_json_enter(json, '['))
        return NULL;
    if (is_rspec)
        read_rspec_examples(json, collector);
    else if (is_jest)
        read_jest_files(json, collector);
    else
        read_mocha_list(json, collector, (PtRan)list);
    return is_rspec ? "RSpec JSON" : is_jest ? "Jest JSON" : "Mocha JSON";
}

const char *pt_read_json_document(PtInput *input, PtCollector *collector, bool *is_whole)
{
    PtJson json = {.input = input};
    const char *format = NULL;
    if (pt_json_enter(&json, '{'))
        while (pt_json_next_member(&json)) {
            const char *found = read_member(&json, collector);
            format = found ? found : format;
        }
    *is_whole = !json.failed;
    return format;
}
