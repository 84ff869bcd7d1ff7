#include "import/harness/go.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "import/cell.h"
#include "import/harness/documents.h"

typedef struct {
    Suite *suite;
    GHashTable *packages;  /* of each name; "" if several have it */
    GHashTable *measured;  /* the names that have figures */
    GHashTable *suffixes;  /* their -N, and "" if some have none */
    GHashTable *announced; /* the names that -v prints on their own, which never have GOMAXPROCS */
    bool surveying;        /* a first pass fills those four, and adds no case */
    bool counts_cpus;      /* whether -N is GOMAXPROCS, and not part of the name */
    bool blamed;           /* whether a benchmark of this package failed */
    char *package, *cpu;
    char *waiting;    /* a name whose figures come after what the benchmark printed */
    char *processors; /* the latest result's -N */
} GoText;

static bool is_name(const char *word)
{
    const char *rest = text_after(word, "Benchmark");
    return rest && !g_ascii_islower(*rest);
}

/* An iteration count, and then a value and its unit. */
static bool has_figures(const Lines *lines, int at)
{
    return word_is_count(lines_word(lines, at)) && !isnan(word_number(lines_word(lines, at + 1))) &&
           *lines_word(lines, at + 2) && isnan(word_number(lines_word(lines, at + 2)));
}

static bool has_time(const Lines *lines, int at)
{
    return has_figures(lines, at) && text_equal(lines_word(lines, at + 2), "ns/op");
}

static bool is_outcome(const Lines *lines, int at)
{
    return text_equal(lines_word(lines, at), "---") &&
           g_strv_contains(WORDS("FAIL:", "SKIP:"), lines_word(lines, at + 1)) &&
           is_name(lines_word(lines, at + 2));
}

static bool is_result(const Lines *lines)
{
    return is_name(lines_word(lines, 0)) && has_figures(lines, 1);
}

static bool is_timed_result(const Lines *lines)
{
    return is_result(lines) && lines_find(lines, "ns/op") > 0;
}

static bool tells_of_benchmark(const Lines *lines)
{
    return is_result(lines) || is_outcome(lines, 0) || is_outcome(lines, 1);
}

static bool is_time_after_chatter(const Lines *lines)
{
    return has_time(lines, MAX(0, lines_find(lines, "ns/op") - 2));
}

static bool is_header(const Lines *lines)
{
    return lines_count(lines) == 2 && text_equal(lines_word(lines, 0), "goarch:");
}

/* ok PACKAGE 1.2s, or the same after FAIL */
static bool ends_package(const Lines *lines)
{
    return !lines->indented && g_strv_contains(WORDS("ok", "FAIL"), lines_word(lines, 0)) &&
           g_ascii_isdigit(*lines_word(lines, 2)) && g_str_has_suffix(lines_word(lines, 2), "s");
}

static bool is_unbuilt(const Lines *lines)
{
    return text_equal(lines_word(lines, 0), "FAIL") &&
           (g_str_has_suffix(lines->text->str, " [build failed]") ||
            g_str_has_suffix(lines->text->str, " [setup failed]"));
}

static bool is_text(const ImportInput *input)
{
    return lines_any(input, "ns/op", is_timed_result) || lines_any(input, " failed]", is_unbuilt) ||
           (lines_any(input, "goarch:", is_header) &&
            (lines_any(input, "Benchmark", tells_of_benchmark) ||
             lines_any(input, "ns/op", is_time_after_chatter)));
}

char *go_find_in_output(const char *output, size_t length)
{
    return output_with(output, length,
                       WORDS(" ns/op", "goarch: ", " [build failed]", " [setup failed]"));
}

/* The -8 of BenchmarkSort-8, or NULL. */
static const char *processors_in(const char *name)
{
    const char *dash = strrchr(name, '-');
    return dash && word_is_count(dash + 1) ? dash : NULL;
}

static void note_package(GoText *text, const char *name)
{
    const char *package =
                   table_intern(text->suite->importer->table, text->package ? text->package : ""),
               *known = g_hash_table_lookup(text->packages, name);

    g_hash_table_insert(text->packages, g_strdup(name),
                        (void *)(!known || text_equal(known, package) ? package : ""));
}

/* BenchmarkPut/random/size=10-8 is BenchmarkPut with args=random, size=10 and gomaxprocs=8. */
static void open_case(GoText *text, const char *name)
{
    const char *suffix = text->counts_cpus ? processors_in(name) : NULL;
    g_autofree char *path = suffix ? g_strndup(name, suffix - name) : g_strdup(name);
    g_auto(GStrv) pieces = g_strsplit(path, "/", 64);
    g_autoptr(cJSON) parameters = cJSON_CreateObject();
    g_autoptr(GString) args = g_string_new(NULL);
    bool shared = text->package && text_equal(g_hash_table_lookup(text->packages, name), "");
    g_autofree char *whole = shared ? g_strconcat(text->package, ".", name, NULL) : g_strdup(name);

    for (char **piece = pieces + 1; *piece; piece++) {
        char *equals = strchr(*piece, '=');
        if (equals) {
            *equals = '\0';
            json_set_text(parameters, *piece, equals + 1);
        } else {
            g_string_append_printf(args, "%s%s", args->len ? "/" : "", *piece);
        }
    }
    json_set_text(parameters, "args", args->len ? args->str : NULL);
    /* All cases have it or none, so texts that are read in different ways never match in part. */
    if (text->counts_cpus)
        json_set_text(parameters, "gomaxprocs", suffix ? suffix + 1 : "1");
    /* Cases are matched by their levels, which must not depend on what else was run. */
    if (text->package)
        json_set_text(parameters, "package", text->package);
    case_open(text->suite, *pieces, parameters, whole);

    g_autoptr(cJSON) cpu = text->cpu ? cJSON_CreateString(text->cpu) : NULL;
    case_note_setting(text->suite, "cpu", cpu);
}

static char *metric_of(const char *unit)
{
    if (text_equal(unit, "ns/op"))
        return g_strdup("execution_time");
    if (text_equal(unit, "B/op"))
        return g_strdup("allocated_bytes");
    if (text_equal(unit, "allocs/op"))
        return g_strdup("allocations");
    if (text_equal(unit, "MB/s"))
        return g_strdup("bandwidth");

    g_autofree char *spelled = g_strdup(unit);
    text_replace(&spelled, "/", " per ");
    return column_name(spelled);
}

static Figure figure_of(double value, const char *unit)
{
    const char *dash = strrchr(unit, '-');
    /* As in p99-ns and gc-ns/op. */
    Figure figure = figure_in(value, dash ? dash + 1 : unit);

    if (text_equal(unit, "allocs/op"))
        return figure_count(value);
    return figure.better == DIRECTION_UNKNOWN ? (Figure){value, unit, DIRECTION_UNKNOWN} : figure;
}

static bool ends_early(const Lines *lines)
{
    for (const char *const *unit = WORDS("ns/op", "B/op", "allocs/op", "MB/s"); *unit; unit++) {
        if (!lines->terminated && !text_is_empty(text_after(*unit, lines_word(lines, -1))))
            return true;
    }
    return false;
}

static void read_figures(GoText *text, const char *name, const Lines *lines, int first)
{
    if (text->surveying) {
        note_package(text, name);
        g_hash_table_add(text->measured, g_strdup(name));
        g_hash_table_add(text->suffixes, g_strdup(processors_in(name) ? processors_in(name) : ""));
        if (!text->processors)
            text->processors = g_strdup(processors_in(name));
        return;
    }
    open_case(text, name);
    g_free(text->processors);
    text->processors = g_strdup(processors_in(name));
    if ((lines_count(lines) - first) % 2 || ends_early(lines))
        suite_fail(text->suite, "a value has no unit; the line may have been cut short");
    for (int i = first; i + 1 < lines_count(lines) && !text->suite->error; i += 2) {
        const char *word = lines_word(lines, i), *unit = lines_word(lines, i + 1);
        g_autofree char *metric = metric_of(unit);
        Figure figure = figure_of(word_number(word), unit);
        if (isnan(figure.value) && !cell_is_not_finite(word))
            suite_fail(text->suite, "\"%s\" is not a number", word);
        (i == first ? case_add : case_set)(text->suite, *metric ? metric : "value", figure);
    }
}

/* A benchmark that stops on its first try is named without the -N of its results. */
static void add_failure(GoText *text, const char *given, const char *reason)
{
    const char *suffix = processors_in(given);
    bool bare = text->counts_cpus && !(suffix && g_hash_table_contains(text->suffixes, suffix));
    g_autofree char *name = g_strconcat(given, bare ? text->processors : NULL, NULL);

    text->blamed |= !text_equal(reason, "skipped");
    if (text->surveying) {
        note_package(text, name);
        return;
    }
    open_case(text, name);
    case_add_failure(text->suite, reason);
}

static void replace(char **field, const char *text)
{
    g_free(*field);
    *field = g_strdup(text);
}

/* Go names a package only once a benchmark has got going, so one that fails may come before. */
static void start_package(GoText *text, const Lines *from)
{
    g_auto(Lines) lines =
        lines_of(&(ImportInput){.text = from->next, .length = from->end - from->next});

    text->blamed = false;
    replace(&text->package, NULL);
    while (!text->package && lines_next(&lines)) {
        if (text_equal(lines_word(&lines, 0), "pkg:") || ends_package(&lines))
            replace(&text->package, lines_word(&lines, 1));
        else if (is_result(&lines))
            return;
    }
}

/* If a package failed and no benchmark did, its cases are missing and would look removed. */
static void end_package(GoText *text, const Lines *lines)
{
    if (text_equal(lines_word(lines, 0), "FAIL") && (!text->blamed || is_unbuilt(lines)))
        suite_fail(text->suite, "the package %s %s, so its benchmarks may be missing",
                   lines_word(lines, 1), is_unbuilt(lines) ? "could not be built" : "failed");
    suite_next_process(text->suite);
    replace(&text->waiting, NULL);
    start_package(text, lines);
}

/* Without -v a name is alone too, if its benchmark prints a line end. But then a tab follows it. */
static bool is_announcement(const Lines *lines)
{
    const char *end = lines->next;

    end -= lines->terminated;
    end -= end[-1] == '\r';
    return !g_ascii_isspace(end[-1]);
}

/* A benchmark that prints no line end has its name joined to what it printed. */
static const char *name_after_chatter(const Lines *lines)
{
    for (int at = 0; !lines->indented && at < lines_count(lines); at++) {
        const char *name = strstr(lines_word(lines, at), "Benchmark");
        if (name && name[strlen("Benchmark")] && is_name(name))
            return name;
    }
    return NULL;
}

static void read_line(GoText *text, const Lines *lines)
{
    const char *first = lines_word(lines, 0), *cpu = text_after(lines->text->str, "cpu: ");
    const char *named = is_name(first) ? first : name_after_chatter(lines);
    /* What it prints may well name some other benchmark. */
    const char *running =
        named && (named == first || !text->waiting || text_after(named, text->waiting))
            ? named
            : text->waiting;
    int outcome = lines_find(lines, "---"), count = MAX(0, lines_find(lines, "ns/op") - 2);

    if (is_result(lines)) {
        read_figures(text, first, lines, 2);
        replace(&text->waiting, NULL);
    } else if (outcome >= 0 && is_outcome(lines, outcome)) {
        add_failure(text, lines_word(lines, outcome + 2),
                    text_equal(lines_word(lines, outcome + 1), "SKIP:") ? "skipped" : "it failed");
        replace(&text->waiting, NULL);
    } else if (running && has_time(lines, count)) {
        read_figures(text, running, lines, count + 1);
        replace(&text->waiting, NULL);
    } else if (is_name(first) && word_is_count(lines_word(lines, 1)) &&
               (!lines->terminated || lines_find(lines, "ns/op") > 0)) {
        suite_fail(text->suite, "%s has no number before its unit, or was cut short", first);
    } else if (is_name(first) && !lines->indented) {
        replace(&text->waiting, first);
        if (text->surveying && lines_count(lines) == 1 && is_announcement(lines))
            g_hash_table_add(text->announced, g_strdup(first));
    } else if (text->waiting && !lines->indented &&
               (text_equal(first, "panic:") || text_after(lines->text->str, "exit status "))) {
        add_failure(text, text->waiting, "the process ended while it ran");
        replace(&text->waiting, NULL);
    } else if (ends_package(lines) || is_unbuilt(lines)) {
        end_package(text, lines);
    } else if (text_equal(first, "pkg:")) {
        replace(&text->package, lines_word(lines, 1));
    } else if (cpu) {
        replace(&text->cpu, cpu);
    } else if (!lines->indented && g_strv_contains(WORDS("goos:", "PASS", "FAIL"), first)) {
        suite_next_process(text->suite);
        replace(&text->waiting, NULL);
    }
}

static void read_lines(GoText *text, const ImportInput *input)
{
    g_auto(Lines) lines = lines_of(input);

    replace(&text->cpu, NULL);
    replace(&text->waiting, NULL);
    start_package(text, &lines);
    while (suite_next_line(text->suite, &lines))
        read_line(text, &lines);
}

static GHashTable *names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* How an earlier file took the -N of a name that this text has too. False if there is none. */
static bool follow_earlier_file(GoText *text)
{
    LIST_EACH (const TableVariant, variant, text->suite->importer->table->variants) {
        const char *end = strstr(variant->name, ", ");
        g_autofree char *name =
            end ? g_strndup(variant->name, end - variant->name) : g_strdup(variant->name);
        if (processors_in(name) && g_hash_table_contains(text->measured, name)) {
            text->counts_cpus = json_get(variant->factors, "gomaxprocs") != NULL;
            return true;
        }
    }
    return false;
}

/*
 * With one CPU Go adds no -N, and BenchmarkSHA-256 is a name. A real -N is on every benchmark. Yet
 * n-10 and n-100 look just like -cpu=10,100, so without -v to tell, such names stay whole.
 */
static bool suffixes_count_cpus(const GoText *text)
{
    g_autoptr(GHashTable) stems = names_new();
    g_autofree const char **names =
        (const char **)g_hash_table_get_keys_as_array(text->measured, NULL);
    guint suffixes = g_hash_table_size(text->suffixes);
    bool announced_bare = false;

    for (const char **name = names; *name; name++) {
        const char *suffix = processors_in(*name);
        char *stem = suffix ? g_strndup(*name, suffix - *name) : g_strdup(*name);
        announced_bare |= suffix && g_hash_table_contains(text->announced, stem);
        g_hash_table_add(stems, stem);
        if (suffix && g_hash_table_contains(text->announced, *name))
            return false;
    }
    return announced_bare ||
           (text->processors && (suffixes == 1 || g_hash_table_contains(text->suffixes, "")) &&
            (guint64)g_hash_table_size(stems) * suffixes == g_hash_table_size(text->measured));
}

static bool read_text(Importer *importer, const ImportInput *input, GError **err)
{
    g_auto(Suite) survey = suite_of(importer), suite = suite_of(importer);
    g_autoptr(GHashTable) packages = names_new(), measured = names_new(), suffixes = names_new(),
                          announced = names_new();
    GoText text = {.suite = &survey,
                   .packages = packages,
                   .measured = measured,
                   .suffixes = suffixes,
                   .announced = announced,
                   .surveying = true};

    read_lines(&text, input);
    if (!follow_earlier_file(&text))
        text.counts_cpus = suffixes_count_cpus(&text);
    text.surveying = false;
    text.suite = &suite;
    read_lines(&text, input);
    g_free(text.package);
    g_free(text.cpu);
    g_free(text.waiting);
    g_free(text.processors);
    return suite_finish(&suite, err);
}

/* `go test -json` wraps the same text in events. */
static bool is_event(const cJSON *document)
{
    return json_text(document, "Action") != NULL;
}

static const DocumentKind events = {"\"Action\"", is_event, NULL};

static char *text_of_events(const ImportInput *input, GError **err)
{
    g_autoptr(cJSON) all = documents_gather(&events, input, err);
    GString *text = all ? g_string_new(NULL) : NULL;

    JSON_EACH (event, all)
        g_string_append(text, json_text_or(event, "Output", ""));
    return text ? g_string_free(text, false) : NULL;
}

static bool has_events(const ImportInput *input)
{
    return !input->json && strstr(input->text, "\"Output\":\"goarch: ") &&
           documents_recognise(&events, input);
}

bool go_recognise(const ImportInput *input)
{
    return has_events(input) || is_text(input);
}

bool go_read(Importer *importer, const ImportInput *input, GError **err)
{
    if (!has_events(input))
        return read_text(importer, input, err);

    g_autofree char *text = text_of_events(input, err);
    return text && read_text(importer, &(ImportInput){.text = text, .length = strlen(text)}, err);
}
