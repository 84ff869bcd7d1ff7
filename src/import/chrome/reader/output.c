#include "import/chrome/reader/output.h"

#include <inttypes.h>

#include "base/fs_draft.h"
#include "base/text.h"

#define FILE_BYTES (4 << 20)

EventsOutput events_output_new(const char *dir)
{
    return (EventsOutput){.dir = dir, .text = g_string_new(EVENTS_FIRST_LINE)};
}

void events_output_clear(EventsOutput *output)
{
    g_string_free(output->text, true);
}

static bool write_file(EventsOutput *output, GError **err)
{
    g_autofree char *path = g_strdup_printf("%s/" EVENTS_FILE_FORMAT, output->dir, ++output->files);
    bool written = fs_write(path, output->text->str, output->text->len, FS_DERIVED, err);

    g_string_assign(output->text, EVENTS_FIRST_LINE);
    return written;
}

static bool add_line(EventsOutput *output, const char *line, GError **err)
{
    g_string_append_c(g_string_append(output->text, line), '\n');
    return output->text->len < FILE_BYTES || write_file(output, err);
}

bool events_output_text(EventsOutput *output, const char *start, const char *text, GError **err)
{
    g_autofree char *printable = text_printable(text, false);

    g_string_append(output->text, start);
    return add_line(output, printable, err);
}

bool events_output_event(EventsOutput *output, guint track, guint name, int64_t gap_ns,
                         int64_t duration_ns, GError **err)
{
    char line[80];

    g_snprintf(line, sizeof line, "%u %u %" PRId64 " %" PRId64, track, name, gap_ns, duration_ns);
    output->events++;
    return add_line(output, line, err);
}

bool events_output_finish(EventsOutput *output, ChromeGaps gaps, GError **err)
{
    g_string_append_printf(output->text,
                           "Z %" PRId64 " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT "\n",
                           output->events, gaps.unpaired, gaps.unclosed);
    return write_file(output, err);
}
