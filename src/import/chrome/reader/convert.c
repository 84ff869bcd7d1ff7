#include "import/chrome/reader/convert.h"

#include <string.h>

#include "base/text.h"
#include "import/chrome/files.h"
#include "import/chrome/reader/meaning.h"
#include "import/chrome/reader/output.h"
#include "import/chrome/reader/sorter.h"

#define SLICES_HELD (1 << 17)
/* How far down among the open events an end looks for its name. */
#define DEEPEST_MATCH 100
#define NO_NAME UINT32_MAX

/* A name or a track. Its line is written when the first event that is kept needs it. */
typedef struct {
    char *key;
    guint index;
    int number; /* in the output, or -1 */
    ChromeKind kind;
    Rank rank;
    GArray *open; /* of a track: the halves that have begun */
} Label;

typedef struct {
    const char *noun;
    guint most;
    GHashTable *by_key;
    GPtrArray *all;
    size_t bytes;
    int written;
} Labels;

typedef struct {
    EventsOutput output;
    Labels names;
    ChromeGaps gaps;
    int32_t events;
    GString *key;
    /* Of one file: */
    Labels tracks;
    Sorter *whole, *halves;
    Rank rank;
    int open;
    bool started;
    int64_t start_ns;
} Conversion;

static void label_free(void *data)
{
    Label *label = data;

    g_free(label->key);
    g_clear_pointer(&label->open, g_array_unref);
    g_free(label);
}

static Labels labels_new(const char *noun, guint most)
{
    return (Labels){noun, most, g_hash_table_new(g_str_hash, g_str_equal),
                    .all = g_ptr_array_new_with_free_func(label_free)};
}

static void labels_clear(Labels *labels)
{
    g_hash_table_unref(labels->by_key);
    g_ptr_array_unref(labels->all);
}

static Label *find_label(Labels *labels, const char *key, GError **err)
{
    Label *label = g_hash_table_lookup(labels->by_key, key);

    if (label)
        return label;
    if (labels->all->len == labels->most ||
        (labels->bytes += strlen(key)) > CHROME_ALL_NAMES_BYTES) {
        error_set(err, CKX_FAILED,
                  "its events have more than %u %s, or %d MiB of them, which is the limit",
                  labels->most, labels->noun, CHROME_ALL_NAMES_BYTES >> 20);
        return NULL;
    }
    label = g_new(Label, 1);
    *label = (Label){g_strdup(key), labels->all->len, .number = -1};
    g_hash_table_insert(labels->by_key, label->key, label);
    g_ptr_array_add(labels->all, label);
    return label;
}

/* The key is a letter for the kind and rank, and then the name. */
static Label *find_name(Conversion *conversion, Meaning meaning, GError **err)
{
    GString *key = g_string_truncate(conversion->key, 0);

    g_string_append_c(key, (char)('a' + meaning.rank * CHROME_KINDS + meaning.kind));
    g_string_append(key, *meaning.name ? meaning.name : "(unnamed)");

    Label *name = find_label(&conversion->names, key->str, err);
    if (name) {
        name->kind = meaning.kind;
        name->rank = meaning.rank;
    }
    return name;
}

static const char *name_text(const Label *name)
{
    return name->key + 1;
}

static Label *find_track(Conversion *conversion, const RawEvent *event, GError **err)
{
    GString *key = g_string_assign(conversion->key, raw_text(event, RAW_PROCESS));

    g_string_append(g_string_append_c(key, '/'), raw_text(event, RAW_THREAD));
    return find_label(&conversion->tracks, key->str, err);
}

static bool is_kept(const Conversion *conversion, Rank rank)
{
    return rank == conversion->rank || rank == RANK_ALWAYS;
}

/* Of two events with the same times, the one of lower order is the outer. */
static int32_t order_of(Meaning meaning, int32_t place)
{
    return meaning.kind == CHROME_GPU_CALL ? CHROME_MOST_EVENTS + place
           : meaning.outer_first           ? place
                                           : -place;
}

static bool take_event(const RawEvent *event, void *data, GError **err)
{
    Conversion *conversion = data;
    const char *phase = raw_text(event, RAW_PHASE);
    bool whole = text_equal(phase, "X"), is_end = text_equal(phase, "E");

    if (!*phase && *raw_text(event, RAW_DURATION))
        return fail(err, "an event has a \"dur\" but no \"ph\"");
    if (!whole && !is_end && !text_equal(phase, "B"))
        return true;

    Meaning meaning = meaning_of(event);
    if (!is_end && meaning.rank < RANK_ALWAYS)
        conversion->rank = MAX(conversion->rank, meaning.rank);
    /* A half that is not wanted must still take its other half away. */
    if (whole && !is_kept(conversion, meaning.rank))
        return true;
    if (conversion->events == CHROME_MOST_EVENTS)
        return fail(err, "there are more than %d events, which is the limit", CHROME_MOST_EVENTS);

    bool named = !is_end || *meaning.name;
    const Label *track = find_track(conversion, event, err);
    const Label *name = track && named ? find_name(conversion, meaning, err) : NULL;
    int64_t start_ns, duration_ns = 0;
    if (!track || (named && !name) || !read_nanoseconds(event, RAW_START, &start_ns, err) ||
        (whole && !read_nanoseconds(event, RAW_DURATION, &duration_ns, err)))
        return false;

    int32_t place = ++conversion->events;
    Slice slice = {
        start_ns,     start_ns + duration_ns,       whole ? order_of(meaning, place) : place,
        track->index, name ? name->index : NO_NAME, is_end};
    return sorter_add(whole ? conversion->whole : conversion->halves, &slice, err);
}

static Label *name_of_slice(const Conversion *conversion, const Slice *slice)
{
    return conversion->names.all->pdata[slice->name];
}

/* The innermost, unless the end has a name: halves of the same moment may be in any order. */
static guint find_beginning(const Conversion *conversion, const GArray *open, const Slice *end)
{
    for (guint depth = 1; end->name != NO_NAME && depth <= MIN(open->len, DEEPEST_MATCH); depth++) {
        const Slice *begun = &g_array_index(open, Slice, open->len - depth);
        if (text_equal(name_text(name_of_slice(conversion, begun)),
                       name_text(name_of_slice(conversion, end))))
            return open->len - depth;
    }
    return open->len - 1;
}

static bool pair_half(const Slice *half, void *data, GError **err)
{
    Conversion *conversion = data;
    Label *track = conversion->tracks.all->pdata[half->track];

    if (!track->open)
        track->open = g_array_new(false, false, sizeof(Slice));
    if (!half->is_end) {
        g_array_append_vals(track->open, half, 1);
        return ++conversion->open <= CHROME_MOST_OPEN ||
               fail(err, "more than %d events are open at once, which is the limit",
                    CHROME_MOST_OPEN);
    }
    if (!track->open->len) {
        conversion->gaps.unpaired++;
        return true;
    }

    guint place = find_beginning(conversion, track->open, half);
    Slice slice = g_array_index(track->open, Slice, place);
    g_array_remove_index(track->open, place);
    conversion->open--;
    slice.end_ns = half->start_ns;
    return sorter_add(conversion->whole, &slice, err);
}

static bool write_labels(Conversion *conversion, Label *track, Label *name, GError **err)
{
    if (track->number < 0) {
        track->number = conversion->tracks.written++;
        if (!events_output_text(&conversion->output,
                                chrome_is_on_device(name->kind) ? "T stream " : "T thread ",
                                track->key, err))
            return false;
    }
    if (name->number >= 0)
        return true;
    name->number = conversion->names.written++;
    return events_output_text(&conversion->output,
                              (char[]){'N', ' ', (char)('0' + name->kind), ' ', '\0'},
                              name_text(name), err);
}

static bool write_slice(const Slice *slice, void *data, GError **err)
{
    Conversion *conversion = data;
    Label *track = conversion->tracks.all->pdata[slice->track],
          *name = name_of_slice(conversion, slice);

    if (!is_kept(conversion, name->rank))
        return true;

    int64_t gap_ns = conversion->started ? slice->start_ns - conversion->start_ns : 0;
    conversion->started = true;
    conversion->start_ns = slice->start_ns;
    return write_labels(conversion, track, name, err) &&
           events_output_event(&conversion->output, track->number, name->number, gap_ns,
                               slice->end_ns - slice->start_ns, err);
}

/* Each file has its own clock and threads, so its events nest only among themselves. */
static bool convert_file(Conversion *conversion, const char *path, const char *label, GError **err)
{
    g_autoptr(Sorter) whole = sorter_new(conversion->output.dir, SLICES_HELD),
                      halves = sorter_new(conversion->output.dir, SLICES_HELD);
    bool unclosed = false;

    conversion->tracks = labels_new("threads", CHROME_MOST_TRACKS);
    conversion->whole = whole;
    conversion->halves = halves;
    conversion->rank = RANK_PLAIN;
    conversion->open = 0;
    conversion->started = false;

    bool converted = parse_trace(path, take_event, conversion, &unclosed, err) &&
                     sorter_each(halves, pair_half, conversion, err) &&
                     events_output_text(&conversion->output, "F ", label, err) &&
                     sorter_each(whole, write_slice, conversion, err);
    conversion->gaps.unpaired += conversion->open;
    conversion->gaps.unclosed += unclosed;
    labels_clear(&conversion->tracks);
    return converted;
}

static bool convert_folder(Conversion *conversion, const char *dir, GError **err)
{
    g_autoptr(GPtrArray) names = chrome_files_in(dir, err);

    LIST_EACH (const char, name, names) {
        g_autofree char *path = fs_join(dir, name);
        if (!convert_file(conversion, path, name, err))
            return fail_in(err, "%s: ", name);
    }
    return names != NULL;
}

bool convert_traces(const char *path, const char *into, GError **err)
{
    g_autoptr(GString) key = g_string_new(NULL);
    Conversion conversion = {events_output_new(into), labels_new("names", CHROME_MOST_NAMES),
                             .key = key};
    bool converted = (fs_is_dir(path) ? convert_folder(&conversion, path, err)
                                      : convert_file(&conversion, path, fs_last_part(path), err)) &&
                     events_output_finish(&conversion.output, conversion.gaps, err);

    labels_clear(&conversion.names);
    events_output_clear(&conversion.output);
    return converted;
}
