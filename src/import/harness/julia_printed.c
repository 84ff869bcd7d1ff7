#include "import/harness/julia_printed.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "import/harness/suite.h"

#define TRIAL "BenchmarkTools.Trial:"
#define GROUP "BenchmarkTools.BenchmarkGroup:"
/* TIME UNIT (COUNT allocations: SIZE UNIT) */
#define BTIME_WORDS 6
#define DEEPEST 100

typedef struct {
    double awaited; /* members still to come */
    gsize path_length;
} Group;

typedef struct {
    Suite *suite;
    GArray *groups;
    GString *path;
    GString *expression; /* from the latest prompt */
    TableVariant *trial;
    bool awaits_time;
} Printout;

static Figure figure_at(const Lines *lines, int at)
{
    const char *word = lines_word(lines, at), *open = strchr(word, '('),
               *unit = lines_word(lines, at + 1);
    g_autofree char *bare = g_strndup(unit, strcspn(unit, "),"));
    Figure figure = figure_in(word_number(open ? open + 1 : word), bare);

    return figure.better == DIRECTION_UNKNOWN ? (Figure){NAN, "", DIRECTION_UNKNOWN} : figure;
}

static double seconds_at(const Lines *lines, int at)
{
    Figure figure = figure_at(lines, at);
    return text_equal(figure.unit, "s") ? figure.value : NAN;
}

static bool is_btime(const Lines *lines)
{
    const char *count = text_after(lines_word(lines, -4), "(");

    return g_strv_contains(WORDS("allocations:", "allocation:"), lines_word(lines, -3)) && count &&
           word_is_count(count) && !isnan(seconds_at(lines, -BTIME_WORDS)) &&
           !text_equal(lines_word(lines, 1 - BTIME_WORDS), "seconds"); /* as @time prints */
}

static bool starts_trial(const Lines *lines)
{
    return text_equal(lines_word(lines, 0), TRIAL);
}

static bool starts_group(const Lines *lines)
{
    return text_equal(lines_word(lines, -1), GROUP) &&
           g_str_has_suffix(lines_word(lines, -2), "-element");
}

static bool is_member(const Lines *lines)
{
    return (text_after(lines_word(lines, -2), "Trial(") ||
            text_after(lines_word(lines, -2), "TrialEstimate(")) &&
           !isnan(seconds_at(lines, -2));
}

static void open_case(Printout *printout, const char *label)
{
    g_autofree char *name = g_strdup(*label                      ? label
                                     : printout->expression->len ? printout->expression->str
                                                                 : "trial");

    if (name[1] && g_str_has_suffix(name, ":"))
        name[strlen(name) - 1] = '\0';
    g_string_truncate(printout->expression, 0);
    case_open_once(printout->suite, name, NULL, name);
}

static Group *innermost(const Printout *printout)
{
    GArray *groups = printout->groups;
    return groups->len ? &g_array_index(groups, Group, groups->len - 1) : NULL;
}

/* Each group says how many members it has, which is surer than its indentation. */
static void read_member(Printout *printout, const Lines *lines)
{
    g_autofree char *key =
        lines_between(lines, 0, lines_count(lines) - 2 - text_equal(lines_word(lines, -3), "=>"));
    Group *group = innermost(printout);
    size_t length = strlen(key), quoted = length > 1 && *key == '"' && key[length - 1] == '"';

    if (!group && starts_group(lines))
        suite_next_process(printout->suite);
    g_string_truncate(printout->path, group ? group->path_length : 0);
    g_string_append_printf(printout->path, "%s%.*s", printout->path->len ? "/" : "",
                           (int)(length - 2 * quoted), key + quoted);
    if (group)
        group->awaited--;
    if (starts_group(lines)) {
        Group inner = {g_ascii_strtod(lines_word(lines, -2), NULL), printout->path->len};
        g_array_append_val(printout->groups, inner);
    } else {
        open_case(printout, printout->path->str);
        case_add_seconds(printout->suite, seconds_at(lines, -2));
    }
    while (innermost(printout) && innermost(printout)->awaited < 1)
        g_array_set_size(printout->groups, printout->groups->len - 1);
    if (printout->groups->len > DEEPEST)
        suite_fail(printout->suite, "groups nest more than %d deep", DEEPEST);
}

static void read_trial_line(Printout *printout, const Lines *lines)
{
    Suite *suite = printout->suite;
    const char *text = lines->text->str;
    int time = text_after(text, "Time  (mean") || text_after(text, "Single result which took") ? 4
               : text_after(text, "mean time:")                                                ? 2
                                                                                               : 0;
    int memory = lines_find(lines, "estimate:"), allocations = lines_find(lines, "allocs");

    suite->variant = printout->trial;
    if (time && printout->awaits_time) {
        case_add_seconds(suite, seconds_at(lines, time));
        printout->awaits_time = false;
    } else if (text_after(text, "Memory estimate:") && !printout->awaits_time) {
        g_autofree char *count = g_strdup(lines_word(lines, allocations + 2));
        case_set(suite, "allocated_bytes", figure_bytes(figure_at(lines, memory + 1).value));
        if (g_str_has_suffix(count, "."))
            case_set(suite, "allocations", figure_count(word_number(count)));
    }
}

static void check_trial_ended(Printout *printout)
{
    printout->suite->variant = printout->trial;
    if (printout->awaits_time)
        suite_fail(printout->suite, "the trial has no mean; it may have been cut short");
}

static void read_line(Printout *printout, const Lines *lines)
{
    if (starts_trial(lines)) {
        check_trial_ended(printout);
        open_case(printout, "");
        printout->trial = printout->suite->variant;
        printout->awaits_time = true;
    } else if (starts_group(lines) || is_member(lines)) {
        read_member(printout, lines);
    } else if (is_btime(lines)) {
        g_autofree char *label = lines_between(lines, 0, lines_count(lines) - BTIME_WORDS);
        open_case(printout, label);
        case_add_seconds(printout->suite, seconds_at(lines, -BTIME_WORDS));
        case_set(printout->suite, "allocated_bytes", figure_bytes(figure_at(lines, -2).value));
        case_set(printout->suite, "allocations",
                 figure_count(word_number(lines_word(lines, -4) + 1)));
    } else if (text_after(lines->text->str, "julia> @b")) {
        g_autofree char *expression = lines_between(lines, 2, lines_count(lines));
        g_string_assign(printout->expression, expression);
    } else if (printout->trial) {
        read_trial_line(printout, lines);
    }
}

bool julia_printed_recognise(const ImportInput *input)
{
    return lines_any(input, TRIAL, starts_trial) || lines_any(input, " allocation", is_btime) ||
           lines_any(input, "Trial(", is_member) || lines_any(input, "TrialEstimate(", is_member);
}

bool julia_printed_read(Importer *importer, const ImportInput *input, GError **err)
{
    g_auto(Suite) suite = suite_of(importer);
    g_auto(Lines) lines = lines_of(input);
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(Group));
    g_autoptr(GString) path = g_string_new(NULL), expression = g_string_new(NULL);
    Printout printout = {.suite = &suite, .groups = groups, .path = path, .expression = expression};

    while (suite_next_line(&suite, &lines))
        read_line(&printout, &lines);
    check_trial_ended(&printout);
    suite.variant = NULL;
    if (groups->len)
        suite_fail(&suite, "a group shows fewer members than it has; write it with "
                           "BenchmarkTools.save(stdout, results)");
    return suite_finish(&suite, err);
}
