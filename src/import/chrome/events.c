#include "import/chrome/events.h"

#include <string.h>

#include "base/fs_tree.h"
#include "base/interrupt.h"
#include "base/text.h"

#define LARGEST_FILE ((size_t)64 << 20)

typedef struct {
    int64_t counted_ns; /* the time before this has been given to events */
    GArray *open;       /* ChromeEvent, each of which ends before the one under it */
} Track;

typedef struct {
    const ChromeVisitor *visitor;
    void *data;
    GPtrArray *names;
    GByteArray *kinds;
    GArray *tracks; /* of this file */
    guint file;
    int64_t start_ns, events, open;
    ChromeGaps gaps;
    bool ended;
} Reading;

static void track_clear(void *track)
{
    g_array_unref(((Track *)track)->open);
}

static ChromeEvent *innermost(const Track *track)
{
    return track->open->len ? &g_array_index(track->open, ChromeEvent, track->open->len - 1) : NULL;
}

static void credit(const Reading *reading, ChromeEvent *event, int64_t from_ns, int64_t to_ns)
{
    if (to_ns <= from_ns)
        return;
    if (reading->visitor->ran)
        reading->visitor->ran(event, from_ns, to_ns, reading->data);
    event->self_ns += to_ns - from_ns;
}

/*
 * Each moment belongs to the open event that began last. So no time is counted twice even where
 * rounding has let an event outlast the one around it. Closes those that end by `closing_ns`.
 */
static void advance(Reading *reading, Track *track, int64_t now_ns, int64_t closing_ns)
{
    for (ChromeEvent *event; (event = innermost(track)); reading->open--) {
        int64_t until = MIN(event->end_ns, now_ns);
        credit(reading, event, track->counted_ns, until);
        track->counted_ns = MAX(track->counted_ns, until);
        if (event->end_ns > closing_ns)
            break;
        if (reading->visitor->ended)
            reading->visitor->ended(event, reading->data);
        g_array_set_size(track->open, track->open->len - 1);
    }
    track->counted_ns = now_ns;
}

static void end_file(Reading *reading)
{
    for (guint i = 0; i < reading->tracks->len; i++)
        advance(reading, &g_array_index(reading->tracks, Track, i), INT64_MAX, INT64_MAX);
    g_array_set_size(reading->tracks, 0);
    reading->start_ns = 0;
}

static void add_event(Reading *reading, ChromeEvent *event)
{
    Track *track = &g_array_index(reading->tracks, Track, event->track - 1);

    if (reading->visitor->began)
        reading->visitor->began(event, reading->data);
    /* Kernels that overlap run side by side, and not one within the other. */
    if (chrome_is_on_device(event->kind)) {
        credit(reading, event, event->start_ns, event->end_ns);
        if (reading->visitor->ended)
            reading->visitor->ended(event, reading->data);
        return;
    }
    advance(reading, track, event->start_ns, event->end_ns);
    g_array_append_val(track->open, *event);
    reading->open++;
}

/* Exactly so many, with a space between them. */
static bool read_numbers(const char *text, int64_t *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        if (!g_ascii_isdigit(*text))
            return false;
        for (numbers[i] = 0; g_ascii_isdigit(*text); text++) {
            if (numbers[i] > (INT64_MAX - 9) / 10)
                return false;
            numbers[i] = numbers[i] * 10 + (*text - '0');
        }
        if (*text++ != (i + 1 < count ? ' ' : '\0'))
            return false;
    }
    return true;
}

static bool read_event(Reading *reading, const char *line)
{
    int64_t numbers[4];

    if (!read_numbers(line, numbers, 4))
        return false;

    int64_t track = numbers[0], name = numbers[1], gap = numbers[2], duration = numbers[3];
    if (track >= reading->tracks->len || name >= reading->names->len ||
        gap > INT64_MAX - reading->start_ns || duration > INT64_MAX - reading->start_ns - gap)
        return false;
    reading->start_ns += gap;
    reading->events++;
    add_event(reading, &(ChromeEvent){reading->names->pdata[name], (guint)name,
                                      reading->kinds->data[name], reading->file, (guint)track + 1,
                                      reading->start_ns, reading->start_ns + duration, 0});
    return true;
}

static bool read_end(Reading *reading, const char *text)
{
    int64_t numbers[3];

    if (!read_numbers(text, numbers, 3) || numbers[0] != reading->events ||
        MAX(numbers[1], numbers[2]) > G_MAXINT)
        return false;
    end_file(reading);
    reading->gaps = (ChromeGaps){numbers[1], numbers[2]};
    return reading->ended = true;
}

static bool read_line(Reading *reading, const char *line)
{
    const ChromeVisitor *visitor = reading->visitor;

    if (g_ascii_isdigit(*line))
        return read_event(reading, line);
    if (!*line || line[1] != ' ' || !g_utf8_validate(line, -1, NULL))
        return false;

    const char *text = line + 2;
    if (*line == 'F') {
        end_file(reading);
        reading->file++;
        if (visitor->file)
            visitor->file(reading->file, text, reading->data);
    } else if (*line == 'T' && reading->tracks->len < CHROME_MOST_TRACKS) {
        Track track = {0, g_array_new(false, false, sizeof(ChromeEvent))};
        g_array_append_val(reading->tracks, track);
        if (visitor->track)
            visitor->track(reading->file, reading->tracks->len, text, reading->data);
    } else if (*line == 'N' && *text >= '0' && *text < '0' + CHROME_KINDS && text[1] == ' ' &&
               text[2] && reading->names->len < CHROME_MOST_NAMES) {
        g_byte_array_append(reading->kinds, &(guint8){*text - '0'}, 1);
        g_ptr_array_add(reading->names, g_strdup(text + 2));
    } else {
        return *line == 'Z' && read_end(reading, text);
    }
    return true;
}

static bool read_file(Reading *reading, const char *path, GError **err)
{
    size_t length;
    g_autofree char *text = fs_read(path, LARGEST_FILE, &length, err);
    long number = 2;

    if (!text)
        return false;
    if (!chrome_is_events_file(text, length))
        return fail(err, "%s is damaged, or was written by a later ckx", path);
    for (char *line = text + strlen(EVENTS_FIRST_LINE), *end; line < text + length;
         line = end + 1, number++) {
        if ((end = strchr(line, '\n')))
            *end = '\0';
        if (!end || reading->ended || !read_line(reading, line))
            return fail(err, "%s is damaged at line %ld", path, number);
        if (reading->open > CHROME_MOST_OPEN)
            return fail(err, "more than %d events are open at once, which is the limit",
                        CHROME_MOST_OPEN);
    }
    return interrupt_check(err);
}

static char *path_of(const char *dir, guint number)
{
    return g_strdup_printf("%s/" EVENTS_FILE_FORMAT, dir, number);
}

bool chrome_events_are_in(const char *dir)
{
    g_autoptr(GPtrArray) names = fs_list(dir);

    LIST_EACH (const char, name, names) {
        if (g_str_has_suffix(name, EVENTS_SUFFIX))
            return true;
    }
    return false;
}

bool chrome_events_read(const char *dir, const ChromeVisitor *visitor, void *data, ChromeGaps *gaps,
                        GError **err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GByteArray) kinds = g_byte_array_new();
    g_autoptr(GArray) tracks = g_array_new(false, false, sizeof(Track));
    Reading reading = {visitor, data, names, kinds, .tracks = tracks};

    g_array_set_clear_func(tracks, track_clear);
    for (guint number = 1; !reading.ended; number++) {
        g_autofree char *path = path_of(dir, number);
        if (!read_file(&reading, path, err))
            return false;
    }
    if (gaps) {
        gaps->unpaired += reading.gaps.unpaired;
        gaps->unclosed += reading.gaps.unclosed;
    }
    return true;
}

char *chrome_gaps_describe(ChromeGaps gaps)
{
    GString *text = g_string_new(NULL);

    if (gaps.unpaired)
        g_string_append_printf(text,
                               "%" G_GINT64_FORMAT " %s only a beginning or an end, and no time.",
                               gaps.unpaired, gaps.unpaired == 1 ? "event has" : "events have");
    if (gaps.unclosed)
        g_string_append_printf(text,
                               "%sA list of events has no closing bracket. The format allows that, "
                               "but it may have been cut short.",
                               text->len ? " " : "");
    return g_string_free(text, !text->len);
}

bool chrome_is_events_file(const char *bytes, size_t length)
{
    return length >= strlen(EVENTS_FIRST_LINE) &&
           !memcmp(bytes, EVENTS_FIRST_LINE, strlen(EVENTS_FIRST_LINE));
}

static bool is_only_numbers(const char *line, const char *end)
{
    while (line < end && (g_ascii_isdigit(*line) || *line == ' '))
        line++;
    return line == end;
}

GString *chrome_events_edit_texts(const char *bytes, size_t length, TextEditor *edit, void *data)
{
    g_autoptr(GString) copy = g_string_new_len(bytes, (gssize)length);
    char *last = copy->str + length;
    bool changed = false;

    for (char *line = copy->str + strlen(EVENTS_FIRST_LINE), *end; line < last; line = end + 1) {
        end = memchr(line, '\n', last - line);
        end = end ? end : last;
        if (!is_only_numbers(line + (*line == 'Z'), end))
            changed |= edit(line, end - line, data);
    }
    return changed ? g_steal_pointer(&copy) : NULL;
}
