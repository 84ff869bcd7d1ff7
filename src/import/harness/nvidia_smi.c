#include "import/harness/nvidia_smi.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "import/cell.h"
#include "import/csv.h"
#include "import/harness/records.h"

#define MARKERS                                                                                    \
    WORDS("power.draw [W]", "power.draw.average [W]", "power.draw.instant [W]",                    \
          "utilization.gpu [%]", "memory.used [MiB]", "utilization.memory [%]",                    \
          "clocks.current.sm [MHz]", "temperature.gpu")

/* The first of them that the header has; the cases are ranked by it. */
static const char *main_column(const ImportInput *input, const char *const *markers)
{
    for (; *markers; markers++) {
        if (records_recognise(input, WORDS(*markers)))
            return *markers;
    }
    return NULL;
}

static Figure figure_of(Suite *suite, const char *column, const char *cell)
{
    const char *open = strrchr(column, '[');
    g_autofree char *unit = open ? g_strndup(open + 1, strcspn(open + 1, "]"))
                                 : g_strdup(text_after(column, "temperature.") ? "°C" : "");
    g_autofree char *number = g_strndup(cell, strcspn(cell, " "));
    const char *stated = cell + strlen(number) + strspn(cell + strlen(number), " ");
    bool is_cost = text_after(column, "power.draw") || text_after(column, "memory.used");
    bool absent = *cell == '[' || cell_is_missing(cell); /* as [N/A] and [Not Supported] */

    if (!absent && (isnan(word_number(number)) || (*stated && !text_equal(stated, unit))))
        suite_fail(suite, "\"%s\" is no value of %s", cell, column);
    return (Figure){word_number(number), table_intern(suite->importer->table, unit),
                    is_cost ? DIRECTION_LOWER : DIRECTION_UNKNOWN};
}

static void add_reading(Suite *suite, const Records *records, const char *column, bool starts_row)
{
    g_autofree char *metric = column_name(column);
    (starts_row ? case_add : case_set)(suite, metric,
                                       figure_of(suite, column, records_cell(records, column)));
}

static bool is_measured(const char *column)
{
    return g_str_has_suffix(column, "]") || text_after(column, "temperature.");
}

static void read_record(Suite *suite, const Records *records, const char *ranked_by)
{
    g_autoptr(cJSON) parameters = cJSON_CreateObject();
    const char *model = records_cell(records, "name"), *first = NULL;

    for (const char *const *key = WORDS("index", "uuid", "pci.bus_id", "serial"); *key; key++) {
        if (*records_cell(records, *key) && !json_first(parameters))
            json_set_text(parameters, *key, records_cell(records, *key));
    }
    case_open(suite, *model ? model : "GPU", parameters, NULL);
    if (!isnan(figure_of(suite, ranked_by, records_cell(records, ranked_by)).value))
        add_reading(suite, records, first = ranked_by, true);
    LIST_EACH (const char, column, records->file.names) {
        if (!is_measured(column) || !g_ascii_strcasecmp(column, ranked_by) ||
            isnan(figure_of(suite, column, records_cell(records, column)).value))
            continue;
        add_reading(suite, records, column, !first);
        first = column;
    }
    if (!first)
        case_add_failure(suite, "the GPU gave no reading");
}

bool nvidia_smi_recognise(const ImportInput *input)
{
    return main_column(input, MARKERS) != NULL;
}

bool nvidia_smi_read(Importer *importer, const ImportInput *input, GError **err)
{
    const ImportOptions *asked = importer->options;

    /* Whoever says how to read the columns has a log in mind. */
    if (asked->by || asked->step || asked->ignore || asked->columns || asked->header ||
        asked->delimiter || asked->decimal || asked->skip || asked->missing)
        return csv_read(importer, input, err);

    const char *const *required = WORDS(main_column(input, MARKERS));
    g_auto(Suite) suite = suite_of(importer);
    g_auto(Records) records = records_of(input, required);
    while (records_next(&records, &suite))
        read_record(&suite, &records, *required);
    return suite_finish(&suite, err);
}

char *nvidia_smi_find_in_output(const char *output, size_t length)
{
    /* A program that only logs its GPU among other things is still judged by its time. */
    const char *end = memchr(output, '\n', length);
    g_autofree char *header = end ? output_with(output, end - output, MARKERS) : NULL;

    return header ? g_utf8_make_valid(output, (gssize)length) : NULL;
}
