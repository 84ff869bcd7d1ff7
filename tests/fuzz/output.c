/* Harnesses for commands and what they print. Nothing is ever run. */
#include <math.h>
#include <string.h>

#include "base/shell_pipes.h"
#include "base/text.h"
#include "fuzz.h"
#include "import/printed.h"
#include "run/npy.h"
#include "run/pipes.h"
#include "table/metrics.h"

void fuzz_pipes(const char *data, G_GNUC_UNUSED size_t size)
{
    g_autoptr(GArray) stages = shell_pipe_stages(data);
    g_auto(GStrv) watched = pipes_watch(WORDS("sh", "-c", data), "/nonexistent");

    for (guint i = 0; i < stages->len; i++) {
        PipeStage stage = g_array_index(stages, PipeStage, i);
        if (stage.start >= stage.end || data[stage.end] != '|' ||
            (i && stage.end <= g_array_index(stages, PipeStage, i - 1).end))
            finding("stage %u of %s is not what stands before a bar", i, data);
    }
    if (!watched != !stages->len)
        finding("%s is watched only in part", data);
}

void fuzz_arrays(const char *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    Npy array;

    if (!check_outcome(npy_parse(data, size, &array, &error), &error))
        return;
    g_free(npy_shape_text(&array));
    for (size_t i = 0; i < array.count; i++) {
        long double value = npy_at(&array, i);
        g_autofree char *place = npy_index_text(&array, i);
        if (array.kind != 'f' && (value != truncl(value) || (array.kind != 'i' && value < 0)))
            finding("%s of an array of integers is %Lg", place, value);
    }
}

/* Every stretch of a short text stands for what a pattern matched. */
void fuzz_printed(const char *data, G_GNUC_UNUSED size_t size)
{
    enum { LONGEST_MATCH = 6, MOST_STARTS = 40 };
    size_t length = strlen(data);

    for (size_t from = 0; from < MIN(length, MOST_STARTS); from++) {
        for (size_t to = from; to <= MIN(length, from + LONGEST_MATCH); to += 2) {
            g_autoptr(GError) error = NULL;
            Printed number;
            if (check_outcome(printed_read(data, from, to, from % 2 ? "" : ",", &number, &error),
                              &error) &&
                !(number.scale > 0 && isfinite(number.scale)))
                finding("the unit in %s has no size", data);
        }
    }
    unit_of_metric(data);
    direction_of_metric(data);
    direction_from_unit(data);
}
