#include "report/page/context.h"

#include <string.h>

#include "base/text.h"
#include "report/page/draft.h"
#include "report/page/names.h"
#include "report/phrases.h"
#include "report/quantity.h"

#define LONGEST_REASON 400
#define LONGEST_FACT 300
#define LONGEST_PLAN 20000
#define MOST_WARNINGS 30
#define MOST_VALUES 8
#define MOST_FACTS 60
#define VARIANTS_NAMED 3
#define VERSIONS_IN_SIGHT 10

/* "With A; B: ", "In 5 of 9 variants: ", or nothing if it holds for all. */
static const char *affected_by(Draft *draft, const cJSON *names)
{
    int count = json_length(names);

    if (!count || (guint)count == draft->variants->len)
        return "";
    if (count > VARIANTS_NAMED)
        return words(draft, "In %d of %u variants: ", count, draft->variants->len);

    GString *list = g_string_new(NULL);
    JSON_EACH (name, names)
        g_string_append_printf(list, "%s%s", list->len ? "; " : "With ",
                               variant_label(draft, variant_called(draft, name->valuestring)));
    return keep(draft, g_string_free(g_string_append(list, ": "), false));
}

static void add_failures(Draft *draft, const GPtrArray *failed)
{
    Sheet *sheet = document_add_sheet(draft->document);

    add_name_columns(draft, sheet);
    sheet_add_column(sheet, "outcome", false);
    sheet_add_column(sheet, "reason", false);
    for (guint i = 0; i < failed->len && !sheet_is_full(sheet); i++) {
        add_name_cells(draft, sheet, failed->pdata[i]);
        sheet_add_text(sheet, runs_of(draft, failed->pdata[i]));
        sheet_add_text(sheet,
                       document_clip(draft->document,
                                     json_text_or(failed->pdata[i], "reason", "not recorded"),
                                     LONGEST_REASON));
    }
    note_rows_left_out(draft, sheet, failed->len);
}

/* Facts are {name: [values]}, since variants and recordings may each have their own. */
static void add_fact(Draft *draft, cJSON *facts, const char *name, const char *value)
{
    if (text_is_empty(value) || (!json_get(facts, name) && json_length(facts) >= MOST_FACTS))
        return;

    cJSON *values = json_list_in(facts, name);
    if (json_length(values) <= MOST_VALUES && !json_has_text(values, value))
        json_push_unique(values, document_clip(draft->document, value, LONGEST_FACT));
}

static void add_fact_sheet(Draft *draft, const cJSON *facts)
{
    Sheet *sheet = document_add_sheet(draft->document);

    JSON_EACH (fact, facts) {
        int count = 0;
        JSON_EACH (value, fact) {
            sheet_add_text(sheet, count ? "" : name_of(draft, fact->string));
            sheet_add_text(sheet, count++ < MOST_VALUES ? words(draft, "%s", value->valuestring)
                                                        : "and more");
        }
    }
}

/* What else differed between variants that were not run together. NULL if all were. */
static cJSON *other_differences(Draft *draft)
{
    cJSON *facts = NULL;

    JSON_EACH (comparison, json_get(draft->findings, "comparisons")) {
        const cJSON *differences = json_get(comparison, "differences");
        facts = differences && !facts ? cJSON_CreateObject() : facts;
        JSON_EACH (difference, differences) {
            g_autofree char *before = json_scalar_text(json_get(difference, "baseline")),
                            *after = json_scalar_text(json_get(difference, "candidate"));
            g_autofree char *change =
                g_strdup_printf("%s, then %s", level_label(before), level_label(after));
            add_fact(draft, facts, json_text(difference, "key"), change);
        }
    }
    return facts;
}

static void add_differences(Draft *draft, const cJSON *differences)
{
    document_add(draft->document, BLOCK_CAUTION,
                 "These runs were not interleaved, so a change in the machine's speed can pass for "
                 "a difference.");
    if (!json_first(differences))
        return;
    document_add(draft->document, BLOCK_FOLD, "What else differed from the baseline");
    add_fact_sheet(draft, differences);
    document_add(draft->document, BLOCK_FOLD_END, NULL);
}

void add_troubles(Draft *draft)
{
    const cJSON *warnings = json_get(draft->findings, "warnings"),
                *missing = json_get(draft->findings, "missing");
    g_autoptr(cJSON) differences = other_differences(draft);
    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    int count = 0;

    for (guint i = 0; i < draft->variants->len; i++) {
        if (!text_equal(json_text(draft->variants->pdata[i], "status"), "ok"))
            g_ptr_array_add(failed, draft->variants->pdata[i]);
    }
    if (!failed->len && !json_first(warnings) && !json_first(missing) && !differences)
        return;
    document_add(draft->document, BLOCK_HEADING, "Failures and warnings");
    if (failed->len)
        add_failures(draft, failed);
    JSON_EACH (warning, warnings) {
        const char *text =
            words(draft, "%s%s %s", affected_by(draft, json_get(warning, "variants")),
                  json_text(warning, "text"), json_text(warning, "remedy"));
        if (count++ < MOST_WARNINGS)
            document_add(draft->document, BLOCK_CAUTION,
                         document_clip(draft->document, text, 2 * LONGEST_REASON));
    }
    if (json_first(missing))
        document_add(draft->document, BLOCK_CAUTION,
                     words(draft, "%sThere is no counterpart to compare with.",
                           affected_by(draft, missing)));
    if (differences)
        add_differences(draft, differences);
}

static void add_recording_facts(Draft *draft, cJSON *facts, const cJSON *recording)
{
    const cJSON *machine = json_get(recording, "machine");
    g_autofree char *described =
        json_first(json_get(machine, "cpu")) ? phrase_machine(recording) : NULL;
    g_autofree char *memory = json_get(machine, "memory_bytes")
                                  ? format_quantity(json_number(machine, "memory_bytes"), "B")
                                  : NULL;

    /* Several experiments are named wherever their variants are. */
    if (!json_has_text(draft->naming, "experiment"))
        add_fact(draft, facts, "Experiment", json_text(recording, "experiment"));

    JSON_EACH (source, json_get(recording, "imported"))
        add_fact(draft, facts, "Imported from", json_text(source, "format"));

    g_autofree char *commit = phrase_commit(json_get(recording, "git"));
    add_fact(draft, facts, "Sources at commit", commit);
    add_fact(draft, facts, "Machine", described);
    add_fact(draft, facts, "Model", json_text(machine, "model"));
    add_fact(draft, facts, "GPU", json_text(machine, "gpu"));
    add_fact(draft, facts, "Memory", memory);
    add_fact(draft, facts, "Kernel", json_text(json_get(machine, "os"), "name_short"));
    add_fact(draft, facts, "CPU governor", json_text(json_get(machine, "cpu"), "governor"));
}

static void add_dependencies(Draft *draft, cJSON *facts, const cJSON *dependencies)
{
    JSON_EACH (dependency, cJSON_IsObject(dependencies) ? dependencies : NULL) {
        g_autofree char *text = g_strconcat(json_text_or(dependency, "name", ""), " ",
                                            json_text(dependency, "version"), NULL);
        add_fact(draft, facts, dependency->string, g_strstrip(text));
        add_dependencies(draft, facts, json_get(dependency, "deps"));
    }
}

static void add_variant_facts(Draft *draft, cJSON *facts, cJSON *versions, const cJSON *variant)
{
    const cJSON *device = json_get(variant, "device");
    g_autofree char *described = device ? phrase_device(device) : NULL;
    g_autofree char *commit = phrase_commit(json_get(variant, "revision"));
    const char *level = json_text_or(json_get(variant, "choices"), "rev", "");

    add_fact(draft, versions, words(draft, "Revision %s", level), commit);
    add_fact(draft, facts, "Ran on", described ? described : json_text(variant, "ran_on"));
    add_fact(draft, facts, "OpenCL driver", json_text(device, "driver"));
    add_dependencies(draft, versions, json_get(variant, "dependencies"));
    JSON_EACH (interpreter, json_get(variant, "interpreters")) {
        add_fact(draft, versions, json_text_or(interpreter, "name", "interpreter"),
                 json_text(interpreter, "version"));
    }
}

static void add_dates(Draft *draft, cJSON *facts)
{
    const char *first = NULL, *last = NULL;
    bool imported = false;

    JSON_EACH (recording, json_get(draft->findings, "recordings")) {
        const char *started = json_text(recording, "started");
        first = started && (!first || strcmp(started, first) < 0) ? started : first;
        last = started && (!last || strcmp(started, last) > 0) ? started : last;
        imported = imported || json_get(recording, "imported");
    }
    if (first)
        add_fact(draft, facts, imported ? "Stored" : "Started",
                 first == last ? first : words(draft, "%s to %s", first, last));
}

static void add_versions(Draft *draft, cJSON *facts, const cJSON *versions)
{
    bool folded = json_length(versions) > VERSIONS_IN_SIGHT;

    JSON_EACH (version, folded ? NULL : versions) {
        JSON_EACH (value, version)
            add_fact(draft, facts, version->string, value->valuestring);
    }
    add_fact_sheet(draft, facts);
    if (!folded)
        return;
    document_add(draft->document, BLOCK_FOLD, "Versions of the dependencies");
    add_fact_sheet(draft, versions);
    document_add(draft->document, BLOCK_FOLD_END, NULL);
}

static void add_plan(Draft *draft, const cJSON *plan)
{
    g_autofree char *text = json_print(json_get(plan, "plan"), JSON_INDENT);

    document_add(
        draft->document, BLOCK_FOLD,
        words(draft, "The plan of %s", name_of(draft, json_text_or(plan, "experiment", ""))));
    document_add(draft->document, BLOCK_CODE, document_clip(draft->document, text, LONGEST_PLAN));
    document_add(draft->document, BLOCK_FOLD_END, NULL);
}

void add_context(Draft *draft)
{
    const cJSON *plans = json_get(draft->findings, "plans");
    g_autoptr(cJSON) facts = cJSON_CreateObject(), versions = cJSON_CreateObject();
    g_autofree char *subject = phrase_subject(draft->findings);

    JSON_EACH (plan, plans)
        add_fact(draft, facts, "Purpose", json_text(json_get(plan, "plan"), "description"));
    add_fact(draft, facts, "Measured", subject);
    add_dates(draft, facts);
    JSON_EACH (recording, json_get(draft->findings, "recordings"))
        add_recording_facts(draft, facts, recording);
    for (guint i = 0; i < draft->variants->len; i++)
        add_variant_facts(draft, facts, versions, draft->variants->pdata[i]);
    JSON_EACH (plan, plans)
        add_fact(draft, facts, "Recorded by ckx", json_text(plan, "ckx_version"));
    add_fact(draft, facts, "Reported by ckx", PACKAGE_VERSION);
    document_add(draft->document, BLOCK_HEADING, "Machine, versions and plan");
    add_versions(draft, facts, versions);
    JSON_EACH (plan, plans)
        add_plan(draft, plan);
}
