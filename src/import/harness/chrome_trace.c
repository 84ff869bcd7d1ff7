#include "import/harness/chrome_trace.h"

#include "base/paths.h"
#include "import/chrome/events.h"
#include "import/chrome/files.h"
#include "import/harness/suite.h"
#include "record/trace_text.h"

/* A longer trace has rows that are means of several events, so that it still fits in memory. */
#define MOST_ROWS 200000

typedef struct {
    guint64 events, rows;
    guint64 seen, rows_given;
    double in_row, ns, self_ns; /* of the row that is being filled */
} Case;

typedef struct {
    Suite *suite;
    GArray *cases; /* by the number of the name */
    guint64 events;
} Rows;

static Case *case_of(Rows *rows, const ChromeEvent *event)
{
    if (event->kind != CHROME_OPERATOR && event->kind != CHROME_KERNEL)
        return NULL;
    if (event->name_number >= rows->cases->len)
        g_array_set_size(rows->cases, event->name_number + 1);
    return &g_array_index(rows->cases, Case, event->name_number);
}

static void count_event(const ChromeEvent *event, void *data)
{
    Rows *rows = data;
    Case *one = case_of(rows, event);

    if (one) {
        one->events++;
        rows->events++;
    }
}

/* The rare names keep a row for each event, and the others share what is left evenly. */
static void share_rows(Rows *rows)
{
    for (guint64 most = MOST_ROWS, total = G_MAXUINT64; most && total > MOST_ROWS; most /= 2) {
        total = 0;
        for (guint i = 0; i < rows->cases->len; i++) {
            Case *one = &g_array_index(rows->cases, Case, i);
            total += one->rows = MIN(one->events, most);
        }
    }
}

static void add_event(const ChromeEvent *event, void *data)
{
    Rows *rows = data;
    Case *one = case_of(rows, event);

    if (!one)
        return;
    one->in_row++;
    one->ns += (double)(event->end_ns - event->start_ns);
    one->self_ns += (double)event->self_ns;
    if (++one->seen * one->rows < (one->rows_given + 1) * one->events)
        return;
    case_open(rows->suite, event->name, NULL, event->name);
    case_add_seconds(rows->suite, one->ns / one->in_row / 1e9);
    case_set(rows->suite, "self_time", figure_seconds(one->self_ns / one->in_row / 1e9));
    if (rows->events > MOST_ROWS)
        case_set(rows->suite, "events", (Figure){one->in_row, "", DIRECTION_UNKNOWN});
    one->rows_given++;
    one->in_row = one->ns = one->self_ns = 0;
}

bool chrome_trace_read_file(Importer *importer, const char *path, GError **err)
{
    g_autoptr(Scratch) dir = chrome_convert_aside(path, err);
    g_auto(Suite) suite = suite_of(importer);
    g_autoptr(GArray) cases = g_array_new(false, true, sizeof(Case));
    Rows rows = {&suite, cases, 0};
    ChromeGaps gaps = {0};

    if (!dir || !chrome_events_read(dir, &(ChromeVisitor){.began = count_event}, &rows, &gaps, err))
        return false;
    if (!rows.events)
        return fail(err, "it holds no event with a duration");
    share_rows(&rows);

    g_autofree char *doubt = chrome_gaps_describe(gaps);
    if (doubt)
        importer_note(importer, "trace_gaps", "", "%s: %s", importer->label, doubt);
    if (rows.events > MOST_ROWS)
        importer_note(importer, "trace_means", "",
                      "%s has more than %d events, so a row is the mean of several in succession.",
                      importer->label, MOST_ROWS);
    return chrome_events_read(dir, &(ChromeVisitor){.ended = add_event}, &rows, NULL, err) &&
           suite_finish(&suite, err);
}

bool chrome_trace_recognise(const ImportInput *input)
{
    return text_starts_chrome_trace(input->text, input->length);
}

bool chrome_trace_read(Importer *importer, const ImportInput *input, GError **err)
{
    g_autofree char *parent = path_in_cache("work");
    g_autoptr(Scratch) dir = scratch_new(parent, err);
    g_autofree char *path = dir ? fs_join(dir, "trace.json") : NULL;

    return path && fs_write(path, input->text, input->length, FS_DERIVED, err) &&
           chrome_trace_read_file(importer, path, err);
}
