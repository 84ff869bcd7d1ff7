#include <math.h>
#include <string.h>

#include "analysis/timeline.h"
#include "base/json_parse.h"
#include "record/traces.h"
#include "suites.h"

static cJSON *parse(const char *text)
{
    return json_parse(text, strlen(text), "test", NULL);
}

static void rows_are_whole(void)
{
    for (const Probe *const *row = probes; *row; row++) {
        const Probe *probe = *row;
        g_assert_true(probe_named(probe->name) == probe);
        g_assert_nonnull(strstr(probe_names(), probe->name));
        g_assert_nonnull(strstr(probe_help(), probe->help));
        g_assert_true(!probe->edit_texts || probe->is_own_file);
        g_assert_true(!(probe->write_ck || probe->read_ck) || probe->ck_key);
        if (probe->event_count)
            g_assert_true(probe_of_metric(probe->event_count) == probe && probe->event);
        for (const ProbeBreakdown *by = probe->breakdowns; by && by->prefix; by++)
            g_assert_true(probe_of_metric(by->prefix) == probe && by->kind && by->noun);
    }
}

static void plans_and_metrics_name_a_probe(void)
{
    g_autoptr(cJSON) by_name = parse("{\"trace\": \"opencl\"}"),
                     by_ck = parse("{\"dvdt_prof\": \"yes\"}"),
                     unknown = parse("{\"trace\": \"x\"}");

    g_assert_cmpstr(probe_of_plan(by_name)->name, ==, "opencl");
    g_assert_cmpstr(probe_of_plan(by_ck)->name, ==, "opencl");
    g_assert_null(probe_of_plan(unknown));
    g_assert_null(probe_of_plan(NULL));
    g_assert_null(probe_of_metric("opencl"));
    g_assert_null(probe_of_metric("opencl_time"));
    g_assert_false(probe_check_name("x", NULL));
}

static void longest_prefix_has_the_metric(void)
{
    const ProbeBreakdown *calls = probe_named("opencl")->breakdowns, *kernels = calls + 1;
    g_autofree char *call = breakdown_item(calls, "opencl.clFinish.time"),
                    *kernel = breakdown_item(kernels, "opencl.kernel.a.b.time");

    g_assert_cmpstr(call, ==, "clFinish");
    g_assert_cmpstr(kernel, ==, "a.b");
    g_assert_null(breakdown_item(calls, "opencl.kernel.a.time"));
    g_assert_null(breakdown_item(calls, "opencl.clFinish.count"));
    g_assert_null(breakdown_item(kernels, "opencl.kernel.time"));
}

static void ck_calls_are_totalled(void)
{
    g_autoptr(cJSON) metrics = cJSON_CreateObject(),
                     calls = parse(
                         "[{\"call\": \"clEnqueueNDRangeKernel\", \"name\": \"k\","
                         "  \"timestamp\": {\"start\": \"2018-01-01T00:00:01\", \"end\": "
                         "\"2018-01-01T00:00:03\"},"
                         "  \"profiling\": {\"start\": 1000000000, \"end\": 1500000000}},"
                         " {\"call\": \"clEnqueueNDRangeKernel\", \"name\": \"k\", \"errcode\": -5,"
                         "  \"timestamp\": {\"start\": \"2018-01-01T00:00:04\", \"end\": "
                         "\"2018-01-01T00:00:05\"}},"
                         " {\"call\": \"clCreateBuffer\"}]");

    probe_named("opencl")->read_ck(calls, metrics);
    g_assert_cmpfloat(json_number(metrics, "opencl.calls"), ==, 3);
    g_assert_cmpfloat(json_number(metrics, "opencl.clEnqueueNDRangeKernel.time"), ==, 2 + 1);
    g_assert_cmpfloat(json_number(metrics, "opencl.kernel.k.count"), ==, 1);
    g_assert_cmpfloat(json_number(metrics, "opencl.kernel.k.time"), ==, 0.5);
    g_assert_true(isnan(json_number(metrics, "opencl.clCreateBuffer.time")));
}

/* The runs: timed, counted but not timed, traced without that call, and not traced. */
static void calls_never_made_are_zero(void)
{
    g_autoptr(Table) table = table_new();
    Recording *recording = table_take_recording(table, NULL, header_new());
    TableVariant *variant = table_take_variant(table, recording, description_new());
    Columns *metrics = &variant->metrics;

    for (guint row = 0; row < 4; row++) {
        variant_add_row(variant, (Row){.recording = recording, .round = (int)row});
        columns_set(metrics, "opencl.calls", row, row < 3 ? 1 : NAN);
        columns_set(metrics, "opencl.kernel.k.count", row, row < 2 ? 1 : NAN);
    }
    columns_set(metrics, "opencl.kernel.k.time", 0, 7);
    traces_fill_zeros(table);
    g_assert_cmpfloat(columns_get(metrics, "opencl.kernel.k.time", 0), ==, 7);
    g_assert_true(isnan(columns_get(metrics, "opencl.kernel.k.time", 1)));
    g_assert_cmpfloat(columns_get(metrics, "opencl.kernel.k.time", 2), ==, 0);
    g_assert_true(isnan(columns_get(metrics, "opencl.kernel.k.time", 3)));
}

#define SECOND INT64_C(1000000000)

static bool three_events(G_GNUC_UNUSED const char *dir, EventVisitor *visit, void *data,
                         G_GNUC_UNUSED GError **err)
{
    visit(&(ProbeEvent){"send", 10 * SECOND, 11 * SECOND, false, true, 2 * SECOND, 3 * SECOND},
          data);
    visit(&(ProbeEvent){"wait", 12 * SECOND, 18 * SECOND, .waits = true}, data);
    visit(&(ProbeEvent){.name = "send", .start_ns = 19 * SECOND, .end_ns = 20 * SECOND}, data);
    return true;
}

static void any_probe_has_a_timeline(void)
{
    g_autoptr(RunTimeline) timeline = timeline_of_trace(&(Probe){.each_event = three_events}, "");

    g_assert_cmpuint(timeline->lanes->len, ==, 3);

    const TimelineLane *wait = timeline->lanes->pdata[0], *send = timeline->lanes->pdata[1],
                       *device = timeline->lanes->pdata[2];
    const TimelineSpan *work = device->spans->pdata[0];
    g_assert_true(wait->kind == LANE_WAIT && wait->busy == 6);
    g_assert_true(send->kind == LANE_HOST && send->busy == 2 && send->spans->len == 2);
    g_assert_true(device->kind == LANE_DEVICE && work->from == 2 && work->to == 5);
}

UNIT_SUITE()
{
    g_test_add_func("/probe/rows", rows_are_whole);
    g_test_add_func("/probe/names", plans_and_metrics_name_a_probe);
    g_test_add_func("/probe/breakdowns", longest_prefix_has_the_metric);
    g_test_add_func("/probe/ck", ck_calls_are_totalled);
    g_test_add_func("/probe/zeros", calls_never_made_are_zero);
    g_test_add_func("/probe/timeline", any_probe_has_a_timeline);
}
