/* A plan as JSON. Numbers keep nine digits, which read back as the same floats, so every reader cuts it alike. */
#include "base/file.h"
#include "base/output.h"
#include "suites/order/plan.h"

#include <math.h>

enum {
    FORMAT = 1,
    MAX_FILE_BYTES = 256 << 20
};

static bool write_plan(PtOutput *out, const void *data, G_GNUC_UNUSED GError **error)
{
    const PtPlan *plan = data;
    pt_output_int(pt_output_field(out, "portent_plan"), FORMAT);
    pt_output_text(pt_output_field(out, "runner"), plan->runner);
    pt_output_text(pt_output_field(out, "commit"), plan->commit);
    pt_output_text(pt_output_field(out, "method"), plan->method);
    pt_output_text(pt_output_field(out, "budget"), plan->budget);
    pt_output_text(pt_output_field(out, "confidence"), plan->confidence);
    pt_output_text(pt_output_field(out, "whole"), plan->whole);
    pt_output_bool(pt_output_field(out, "timed"), plan->timed);
    pt_output_number(pt_output_field(out, "forecast"), (double)plan->forecast, 3);
    pt_output_int(pt_output_field(out, "matched"), plan->matched);
    pt_output_int(pt_output_field(out, "withheld"), plan->withheld);
    pt_output_table(out, "tests", PT_NAMES("test", "probability", "share", "seconds", "always", "reason"));
    for (guint i = 0; i < plan->tests->len; i++) {
        const PtPlannedTest *test = pt_plan_test(plan, i);
        pt_output_text(out, test->id);
        pt_output_share(out, (double)test->probability);
        pt_output_share(out, (double)test->share);
        pt_output_duration(out, (double)test->seconds);
        pt_output_bool(out, test->always);
        pt_output_text(out, test->reason);
    }
    return true;
}

bool pt_plan_save(const PtPlan *plan, const char *path, GError **error)
{
    g_autoptr(GBytes) json = pt_output_capture(PT_FORMAT_JSON, write_plan, plan, error);
    if (!json)
        return false;
    size_t size = 0;
    const char *text = g_bytes_get_data(json, &size);
    if (size > MAX_FILE_BYTES)
        return pt_fail(error, PT_ERROR_LIMIT, "%s: a plan may have at most %d MB; plan each suite apart", path,
                       MAX_FILE_BYTES >> 20);
    return pt_file_write(path, text, size, error);
}

static const char *text_of(PtPlan *plan, const json_t *object, const char *key)
{
    return pt_plan_keep(plan, json_string_value(json_object_get(object, key)));
}

static float number_of(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? (float)json_number_value(value) : NAN;
}

static bool read_tests(PtPlan *plan, const json_t *tests)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(tests); i++) {
        const json_t *entry = json_array_get(tests, i);
        PtPlannedTest test = {.id = text_of(plan, entry, "test"),
                              .reason = text_of(plan, entry, "reason"),
                              .probability = number_of(entry, "probability"),
                              .share = number_of(entry, "share"),
                              .seconds = number_of(entry, "seconds"),
                              .always = json_is_true(json_object_get(entry, "always"))};
        if (!test.id || !*test.id || strchr(test.id, '\n') || !test.reason || !(test.share >= 0) ||
            !(test.seconds > 0) || isinf(test.seconds) || !g_hash_table_add(ids, (gpointer)test.id))
            return false;
        g_array_append_val(plan->tests, test);
    }
    return plan->tests->len > 0 || plan->withheld > 0;
}

PtPlan *pt_plan_load(const char *path, GError **error)
{
    g_autoptr(GString) text = pt_file_read(path, "plan", MAX_FILE_BYTES, error);
    if (!text)
        return NULL;
    g_autoptr(json_t) root = json_loadb(text->str, text->len, 0, NULL);
    json_int_t format = json_integer_value(json_object_get(root, "portent_plan"));
    if (format > FORMAT) {
        pt_error_set(error, PT_ERROR_NEWER, "%s: this plan comes from a later release; upgrade Portent", path);
        return NULL;
    }
    g_autoptr(PtPlan) plan = pt_plan_new();
    plan->runner = text_of(plan, root, "runner");
    plan->commit = text_of(plan, root, "commit");
    plan->method = text_of(plan, root, "method");
    plan->budget = text_of(plan, root, "budget");
    plan->confidence = text_of(plan, root, "confidence");
    plan->whole = text_of(plan, root, "whole");
    plan->timed = json_is_true(json_object_get(root, "timed"));
    plan->forecast = number_of(root, "forecast");
    plan->matched = (uint32_t)json_integer_value(json_object_get(root, "matched"));
    plan->withheld = (uint32_t)json_integer_value(json_object_get(root, "withheld"));
    if (format != FORMAT || !plan->method || (plan->runner && !pt_runner_find(plan->runner)) ||
        !read_tests(plan, json_object_get(root, "tests"))) {
        pt_error_set(error, PT_ERROR_INPUT, "%s: not a whole plan; make one with `tests order --save-plan`", path);
        return NULL;
    }
    return g_steal_pointer(&plan);
}
