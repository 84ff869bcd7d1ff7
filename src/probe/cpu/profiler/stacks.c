#include "probe/cpu/profiler/stacks.h"

#include <inttypes.h>
#include <string.h>

#include "base/fields.h"
#include "base/fs_draft.h"
#include "base/text.h"
#include "probe/cpu/profiler/perf_map.h"
#include "probe/cpu/profiler/symbols.h"
#include "record/profile.h"

#define MOST_FRAMES 256
#define LONGEST_NAME 400
/* Past this, a new stack keeps only its innermost frames, so that memory stays bounded. */
#define MOST_STACKS 100000
#define FEWEST_FRAMES 3

Stacks *stacks_new(void)
{
    Stacks *stacks = g_new0(Stacks, 1);

    stacks->weights =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    stacks->began = time(NULL);
    return stacks;
}

void stacks_free(Stacks *stacks)
{
    g_hash_table_unref(stacks->weights);
    g_free(stacks);
}

static uint64_t *weight_in(GHashTable *weights, GBytes *key)
{
    uint64_t *weight = g_hash_table_lookup(weights, key);

    if (!weight)
        g_hash_table_insert(weights, g_bytes_ref(key), weight = g_new0(uint64_t, 1));
    return weight;
}

void stacks_add(Stacks *stacks, Process *process, const StackCopy *stack, uint64_t weight_ns)
{
    Location frames[MOST_FRAMES];
    int count = unwind(process, stack, frames, MOST_FRAMES);
    g_autoptr(GBytes) key = g_bytes_new(frames, (size_t)count * sizeof *frames);

    if (!frames->module)
        return;
    if (count > FEWEST_FRAMES && g_hash_table_size(stacks->weights) >= MOST_STACKS &&
        !g_hash_table_contains(stacks->weights, key)) {
        frames[FEWEST_FRAMES - 1] = (Location){0};
        g_bytes_unref(key);
        key = g_bytes_new(frames, FEWEST_FRAMES * sizeof *frames);
    }
    *weight_in(stacks->weights, key) += weight_ns;
    stacks->samples++;
    stacks->seconds += (double)weight_ns / 1e9;
}

static const Location *frames_of(GBytes *key, size_t *count)
{
    const Location *frames = g_bytes_get_data(key, count);

    *count /= sizeof *frames;
    return frames;
}

static void name_generated_code(const Stacks *stacks)
{
    g_autoptr(GHashTable) modules = g_hash_table_new(NULL, NULL);
    GHashTableIter each;
    void *key;
    size_t count;

    for (g_hash_table_iter_init(&each, stacks->weights);
         g_hash_table_iter_next(&each, &key, NULL);) {
        for (const Location *frame = frames_of(key, &count); count--; frame++) {
            if (frame->module && frame->module->generator) {
                perf_map_want(frame->module, frame->address);
                g_hash_table_add(modules, frame->module);
            }
        }
    }
    for (g_hash_table_iter_init(&each, modules); g_hash_table_iter_next(&each, &key, NULL);)
        perf_map_load(key, stacks->began);
}

static const char *generated_name(Location frame)
{
    return frame.module && frame.module->generator ? perf_map_name(frame.module, frame.address)
                                                   : NULL;
}

static bool are_one_function(const char *a, const char *b)
{
    const char *rest = strlen(a) < strlen(b) ? text_after(b, a) : text_after(a, b);
    return rest && (!*rest || text_equal(rest, INLINED_MARK));
}

/* A function that calls itself is one frame, and so is a stretch of stripped code. */
static void add_frame(GString *line, const char *name, const char **last)
{
    if (are_one_function(name, *last))
        return;

    g_autofree char *printable = text_printable(name, false);
    if (g_utf8_strlen(printable, -1) > LONGEST_NAME)
        *g_utf8_offset_to_pointer(printable, LONGEST_NAME) = '\0';
    g_string_append_printf(line, "%s%s", line->len ? ";" : "", g_strdelimit(printable, ";", ','));
    *last = name;
}

static GString *line_of(const Location *frames, size_t count)
{
    GString *line = g_string_new(NULL);
    const char *last = "";
    bool has_script = false;

    for (size_t i = 0; i < count; i++)
        has_script = has_script || generated_name(frames[i]);
    while (count--) {
        Location frame = frames[count];
        /* What the interpreter does for a Python function is that function's time. */
        if (frame.module && frame.module->is_python && has_script)
            continue;
        if (!frame.module)
            add_frame(line, TRUNCATED_FRAME, &last);
        else if (frame.module->generator || (frame.module->is_ours && !count))
            add_frame(line, generated_name(frame) ? generated_name(frame) : frame.module->label,
                      &last);
        else if (!frame.module->is_ours)
            LIST_EACH (const char, name, functions_at(frame.module, frame.address))
                add_frame(line, name, &last);
    }
    return line;
}

static int compare_lines(const void *a, const void *b)
{
    return g_bytes_compare(a, b);
}

bool stacks_write(Stacks *stacks, const char *sampler, const char *dir, GError **err)
{
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    g_autoptr(GString) text = g_string_new(PROFILE_FIRST_WORDS);
    g_autofree char *path = fs_join(dir, PROFILE_FILE);
    GHashTableIter each;
    void *key, *weight;

    name_generated_code(stacks);
    for (g_hash_table_iter_init(&each, stacks->weights);
         g_hash_table_iter_next(&each, &key, &weight);) {
        size_t count;
        const Location *frames = frames_of(key, &count);
        g_autoptr(GBytes) line = g_string_free_to_bytes(line_of(frames, count));
        *weight_in(by_name, line) += *(uint64_t *)weight;
    }

    g_autoptr(GList) lines = g_list_sort(g_hash_table_get_keys(by_name), compare_lines);
    g_string_append_printf(text, "%s\n", sampler);
    for (const GList *line = lines; line; line = line->next) {
        g_string_append_len(text, g_bytes_get_data(line->data, NULL),
                            (gssize)g_bytes_get_size(line->data));
        g_string_append_printf(text, " %" PRIu64 "\n",
                               (*weight_in(by_name, line->data) + 500) / 1000);
    }
    g_string_append(text, PROFILE_LAST_LINE "\n");
    return fs_write(path, text->str, text->len, FS_DERIVED, err);
}
