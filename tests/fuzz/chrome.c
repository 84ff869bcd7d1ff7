/* Chrome traces, and the events that ckx keeps of them. */

#include "analysis/timeline.h"
#include "base/fs.h"
#include "base/json_parse.h"
#include "base/text.h"
#include "fuzz.h"
#include "import/chrome/reader/convert.h"
#include "probe/chrome/totals.h"

static void check_event(const ChromeEvent *event, G_GNUC_UNUSED void *data)
{
    if (event->self_ns < 0 || event->self_ns > event->end_ns - event->start_ns)
        finding("the self time of %s is not within its duration", event->name);
}

static bool try_events(const char *dir)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) metrics = cJSON_CreateObject();
    g_auto(ChromeTotals) totals = chrome_totals_new();

    if (!check_outcome(
            chrome_events_read(dir, &(ChromeVisitor){.ended = check_event}, NULL, NULL, &error),
            &error))
        return false;
    check_outcome(chrome_totals_add(&totals, dir, &error), &error);
    chrome_totals_to_metrics(&totals, metrics);
    run_timeline_free(timeline_of_trace(probe_named("chrome"), dir));
    run_ckx(WORDS("trace", dir), NULL);
    run_ckx(WORDS("trace", dir, "--timeline=timeline.json", "--out=json"), NULL);

    g_autoptr(cJSON) timeline = json_read_file("timeline.json", &error);
    if (!timeline)
        finding("%s", error->message);
    return true;
}

void fuzz_chrome(const char *data, size_t size)
{
    g_autoptr(GError) error = NULL;

    sandbox_write("input", data, size);
    fs_make_dirs("events", NULL);
    if (check_outcome(convert_traces("input", "events", &error), &error) && !try_events("events"))
        finding("the events that were written cannot be read");
}

static bool edit_nothing(G_GNUC_UNUSED char *text, G_GNUC_UNUSED size_t length,
                         G_GNUC_UNUSED void *data)
{
    return false;
}

void fuzz_events(const char *data, size_t size)
{
    sandbox_write("events/000001" EVENTS_SUFFIX, data, size);
    try_events("events");
    if (chrome_is_events_file(data, size) &&
        chrome_events_edit_texts(data, size, edit_nothing, NULL))
        finding("a file changed though none of its texts did");
}
