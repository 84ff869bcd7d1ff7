#include "report/sections/context.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/json_print.h"
#include "base/text.h"
#include "plan/plan.h"
#include "report/names.h"
#include "table/usage_facts.h"

#define PLACES_SHOWN 4
#define LONGEST_PLAN 20000
#define MOST_VALUES 8
#define MOST_FACTS 60
#define VERSIONS_IN_SIGHT 10

static const char *common_choice(const Composer *c, const char *key)
{
    const char *common = NULL;

    LIST_EACH (const VariantSummary, variant, c->variants) {
        const char *choice = json_text(variant->choices, key);
        if (!choice || (common && strcmp(choice, common) != 0))
            return NULL;
        common = choice;
    }
    return common;
}

/* Nobody typed the dozens of choices that CK keeps, so only those that say what ran are named. */
static bool is_worth_naming(const Composer *c, const char *key)
{
    const GPtrArray *sources =
        is_imported(c) ? ((RecordingSummary *)c->findings->recordings->pdata[0])->imported : NULL;

    return !list_length(sources) ||
           !text_equal(((ImportedFile *)sources->pdata[0])->format, "CK") ||
           g_strv_contains(WORDS("cmd_key", "flags", "dataset_uoa", "compiler_version"), key);
}

const char *subject_of(Composer *c, guint most_settings)
{
    const char *program = common_choice(c, "program"), *command = common_choice(c, "cmd");
    const VariantSummary *first = c->variants->len ? c->findings->variants->pdata[0] : NULL;
    g_autoptr(GPtrArray) pieces = g_ptr_array_new();

    if (!first)
        return "";
    gather(c, pieces, program ? words(c, "program:%s", program) : command);
    JSON_EACH (choice, first->choices) {
        const char *key = choice->string;
        if (!is_worth_naming(c, key) ||
            g_strv_contains(WORDS("program", "cmd", "build", "prepare", "serve", "ready"), key) ||
            !common_choice(c, key))
            continue;
        /* Where there is room for few, one that only passes a factor or a variable on is the least
         * news. */
        if (most_settings != NO_LIMIT && strpbrk(choice->valuestring, "{$"))
            continue;
        if (!text_equal(key, "cmd_key"))
            gather(c, pieces, words(c, "%s=%s", factor_label(key), choice->valuestring));
        else if (!text_equal(choice->valuestring, "default"))
            gather(c, pieces, choice->valuestring);
    }
    /* A lone variant has no table to show its levels in. */
    JSON_EACH (factor, c->variants->len == 1 ? first->factors : NULL) {
        if (!json_get(first->choices, factor->string) || !is_worth_naming(c, factor->string))
            gather(
                c, pieces,
                words(c, "%s=%s", factor_label(factor->string), level_label(factor->valuestring)));
    }
    if (pieces->len > most_settings + 1) {
        g_ptr_array_set_size(pieces, (int)most_settings + 1);
        gather(c, pieces, most_settings ? "…" : NULL);
    }
    return join_words(c, pieces, ", ", ", ");
}

const char *machine_of(Composer *c, const RecordingSummary *recording)
{
    const Machine *machine = recording->machine;
    const char *target = recording->shard ? recording->shard->target : NULL;
    int allowed = cpu_list_count(recording->cpus);

    if (!machine)
        return NULL;

    double count = machine->cpu.num_proc;
    return words(c, "%s%s, %s%s CPU%s%s", target ? words(c, "%s: ", target) : "",
                 machine->cpu.name ? machine->cpu.name : "unknown CPU",
                 allowed && allowed < count ? words(c, "%d of ", allowed) : "",
                 isnan(count) ? "?" : words(c, "%g", count), count == 1 ? "" : "s",
                 machine->os.name ? words(c, ", %s", machine->os.name) : "");
}

static const char *device_of(Composer *c, const VariantSummary *variant)
{
    return variant->device ? keep(c, device_label(variant->device)) : NULL;
}

/* "3f2a9c01de Fix the loop", or NULL. */
static const char *commit_of(Composer *c, const GitState *git)
{
    if (!git || !git->commit)
        return NULL;
    if (git->dirty == MAYBE_YES)
        return words(c, "%.10s with uncommitted changes", git->commit);
    return words(c, "%.10s%s%s", git->commit, git->subject ? " " : "",
                 git->subject ? git->subject : "");
}

static const char *revision_of(const VariantSummary *variant)
{
    return json_text_or(variant->choices, "rev", "");
}

/* The last clause of the text, if all before it is as in the line above; else NULL. */
static const char *after_shared_clauses(const char *above, const char *text)
{
    const char *comma = g_strrstr(text, ", ");
    return comma && strncmp(above, text, comma + 2 - text) == 0 ? comma + 2 : NULL;
}

static void add_places(Composer *c)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new(), devices = g_ptr_array_new();
    int hidden = 0;

    LIST_EACH (const RecordingSummary, recording, c->findings->recordings)
        gather(c, places, machine_of(c, recording));
    LIST_EACH (const VariantSummary, variant, c->findings->variants) {
        const char *device = variant->ran_on ? variant->ran_on : device_of(c, variant);
        gather(c, places, device);
        gather(c, devices, variant->device ? device : NULL);
    }
    for (guint i = 0; i < places->len; i++) {
        const char *place = places->pdata[i];
        const char *rest = i ? after_shared_clauses(places->pdata[i - 1], place) : NULL;
        /* A device is worth more room, since its line may be all that says it is a CPU. */
        bool roomy = rest || list_has_text(devices, place);

        if (i < most_shown(c, roomy ? 2 * PLACES_SHOWN : PLACES_SHOWN, 0))
            set_indent(add_text(c, BLOCK_PARAGRAPH, "%s%s",
                                !i     ? "On: "
                                : rest ? "  or "
                                       : "",
                                rest ? rest : place),
                       i ? 4 : 0, 6);
        else
            hidden++;
    }
    if (hidden)
        add_text(c, BLOCK_PARAGRAPH, "and %d more", hidden)->indent = 4;
}

void compose_subject(Composer *c)
{
    const char *subject = subject_of(c, NO_LIMIT);
    g_autoptr(GPtrArray) revisions = g_ptr_array_new();

    if (*subject)
        add_text(c, BLOCK_PARAGRAPH, "%s", subject);
    add_places(c);
    /* A name such as HEAD will soon mean something else. */
    LIST_EACH (const VariantSummary, variant, c->findings->variants) {
        const char *commit = commit_of(c, variant->revision);
        if (commit)
            gather(c, revisions, words(c, "rev=%s is %s", revision_of(variant), commit));
    }
    LIST_EACH (const char, revision, revisions)
        add_text(c, BLOCK_PARAGRAPH, "%s", revision)->hang = 4;
}

void compose_description(Composer *c)
{
    if (text_is_empty(c->findings->description))
        return;
    add_gap(c);
    add_text(c, BLOCK_PARAGRAPH, "About this plan: %s",
             keep(c, g_strdelimit(g_strdup(c->findings->description), "\n", ' ')));
}

void compose_record_name(Composer *c)
{
    const char *cid = NULL;

    LIST_EACH (const RecordingSummary, recording, c->findings->recordings) {
        if (cid && recording->experiment && !text_equal(cid, recording->experiment))
            return;
        cid = cid ? cid : recording->experiment;
    }
    if (!cid)
        return;
    add_gap(c);
    add_text(c, BLOCK_CODE, "Recorded as %s", cid);
}

/* Variants and recordings may each have their own value. */
typedef struct {
    const char *name;
    GPtrArray *values;
} Fact;

static void fact_free(void *fact)
{
    g_ptr_array_unref(((Fact *)fact)->values);
    g_free(fact);
}

static void add_fact(Composer *c, GPtrArray *facts, const char *name, const char *value)
{
    Fact *fact = list_find(facts, name);

    if (text_is_empty(value) || (!fact && facts->len >= MOST_FACTS))
        return;
    if (!fact) {
        fact = list_add(&facts, g_new(Fact, 1));
        *fact = (Fact){name, g_ptr_array_new()};
    }
    if (fact->values->len <= MOST_VALUES)
        gather(c, fact->values, value);
}

static void add_fact_table(Composer *c, const GPtrArray *facts)
{
    TextTable *table = add_table(c, NO_LIMIT);

    LIST_EACH (const Fact, fact, facts) {
        for (guint i = 0; i < fact->values->len; i++) {
            add_cell(table, i ? "" : name_of(c, fact->name));
            add_cell(table, i < MOST_VALUES ? clip(c, fact->values->pdata[i]) : "and more");
        }
    }
}

static void add_dates(Composer *c, GPtrArray *facts)
{
    const char *first = NULL, *last = NULL;
    bool imported = false;

    LIST_EACH (const RecordingSummary, recording, c->findings->recordings) {
        const char *started = recording->started;
        first = started && (!first || strcmp(started, first) < 0) ? started : first;
        last = started && (!last || strcmp(started, last) > 0) ? started : last;
        imported = imported || recording->imported;
    }
    add_fact(c, facts, imported ? "Stored" : "Started",
             first == last ? first : words(c, "%s to %s", first, last));
}

static void add_recording_facts(Composer *c, GPtrArray *facts, const RecordingSummary *recording)
{
    const Machine *machine = recording->machine;

    /* Several experiments are named wherever their variants are. */
    if (!list_has_text(c->factors, "experiment"))
        add_fact(c, facts, "Experiment", recording->experiment);
    LIST_EACH (const ImportedFile, source, recording->imported)
        add_fact(c, facts, "Imported from", source->format);
    add_fact(c, facts, "Sources at commit", commit_of(c, recording->git));
    if (!machine)
        return;
    if (machine->cpu.name || !isnan(machine->cpu.num_proc))
        add_fact(c, facts, "Machine", machine_of(c, recording));
    add_fact(c, facts, "Model", machine->model);
    add_fact(c, facts, "GPU", machine->gpu);
    if (!isnan(machine->memory_bytes))
        add_fact(c, facts, "Memory", quantity_of(c, machine->memory_bytes, "B"));
    add_fact(c, facts, "Kernel", machine->os.name_short);
    add_fact(c, facts, "CPU governor", machine->cpu.governor);
}

static void add_dependencies(Composer *c, GPtrArray *versions, const GPtrArray *dependencies)
{
    LIST_EACH (const RecordedDependency, dependency, dependencies) {
        g_autofree char *text =
            g_strconcat(dependency->name ? dependency->name : "", " ", dependency->version, NULL);
        add_fact(c, versions, dependency->key, g_strstrip(text));
        add_dependencies(c, versions, dependency->deps);
    }
}

static void add_variant_facts(Composer *c, GPtrArray *facts, GPtrArray *versions,
                              const VariantSummary *variant)
{
    add_fact(c, facts, "Ran on", device_of(c, variant));
    add_fact(c, facts, "Ran on", variant->ran_on);
    add_fact(c, facts, "Device driver", variant->device ? variant->device->driver : NULL);
    if (variant->revision)
        add_fact(c, versions, words(c, "Revision %s", revision_of(variant)),
                 commit_of(c, variant->revision));
    add_dependencies(c, versions, variant->dependencies);
    LIST_EACH (const Interpreter, interpreter, variant->interpreters)
        add_fact(c, versions, interpreter->name ? interpreter->name : "interpreter",
                 interpreter->version);
}

static void add_software(Composer *c, GPtrArray *facts, const Software *software)
{
    const char *version = keep(c, software_version_text(software));

    add_fact(c, facts, software->name ? software->name : "",
             is_sha256(version) ? words(c, "content %.8s", version)
             : software->origin == ORIGIN_FILE
                 ? version
                 : words(c, "%s, from %s", version, origin_name(software->origin)));
}

/* What the runs leaned on stays in sight, and the rest is folded away. */
static void add_leading_software(Composer *c, GPtrArray *facts)
{
    guint shown = 0;

    LIST_EACH (const Software, software, c->findings->software) {
        if (software->role <= ROLE_PROGRAM && shown++ < VERSIONS_IN_SIGHT)
            add_software(c, facts, software);
    }
    add_fact(c, facts, "Software not seen", c->findings->software_unseen);
}

static void add_all_software(Composer *c)
{
    g_autoptr(GPtrArray) facts = g_ptr_array_new_with_free_func(fact_free);
    guint count = list_length(c->findings->software);

    if (!count)
        return;
    LIST_EACH (const Software, software, c->findings->software)
        add_software(c, facts, software);
    add_text(c, BLOCK_FOLD, "All software that the builds and runs used");
    add_fact_table(c, facts);
    if (facts->len == MOST_FACTS)
        note_left_out(c, MOST_FACTS, count);
    end_fold(c);
}

static void add_versions(Composer *c, GPtrArray *facts, GPtrArray *versions)
{
    while (versions->len && versions->len <= VERSIONS_IN_SIGHT)
        g_ptr_array_add(facts, g_ptr_array_steal_index(versions, 0));
    add_fact_table(c, facts);
    if (!versions->len)
        return;
    add_text(c, BLOCK_FOLD, "Versions of the dependencies");
    add_fact_table(c, versions);
    end_fold(c);
}

void compose_context(Composer *c)
{
    const GPtrArray *plans = c->findings->plans;
    g_autoptr(GPtrArray) facts = g_ptr_array_new_with_free_func(fact_free),
                         versions = g_ptr_array_new_with_free_func(fact_free);

    LIST_EACH (const RecordedPlan, recorded, plans) {
        g_autoptr(Plan) plan = plan_read(recorded->plan);
        add_fact(c, facts, "Purpose", plan->description);
    }
    add_fact(c, facts, "Measured", subject_of(c, NO_LIMIT));
    add_dates(c, facts);
    LIST_EACH (const RecordingSummary, recording, c->findings->recordings)
        add_recording_facts(c, facts, recording);
    add_leading_software(c, facts);
    LIST_EACH (const VariantSummary, variant, c->variants)
        add_variant_facts(c, facts, versions, variant);
    LIST_EACH (const RecordedPlan, recorded, plans)
        add_fact(c, facts, "Recorded by ckx", recorded->ckx_version);
    add_fact(c, facts, "Reported by ckx", PACKAGE_VERSION);
    add_text(c, BLOCK_HEADING, "Machine, versions and plan");
    add_versions(c, facts, versions);
    add_all_software(c);
    LIST_EACH (const RecordedPlan, recorded, plans) {
        add_text(c, BLOCK_FOLD, "The plan of %s", name_of(c, recorded->experiment));
        add_text(c, BLOCK_CODE, "%s",
                 clip_to(c, keep(c, json_print(recorded->plan, JSON_INDENT)), LONGEST_PLAN));
        end_fold(c);
    }
}
