#include "table/facts.h"

#include "base/hash.h"
#include "base/json_print.h"
#include "base/text.h"
#include "plan/plan.h"
#include "plan/probe.h"
#include "table/usage_facts.h"

#define MOST_VALUES 8
#define START_ANEW "so its runs cannot be mixed with the recorded ones; start a new benchmark"
#define SET_AGAIN "when it began; set them so again, or start a new benchmark"

/* All that a fact is read from. The first three are never NULL. */
typedef struct {
    const RecordingHeader *header;
    const VariantDescription *variant;
    const Machine *machine;
    const Device *device;
    const GitState *code;
    const cJSON *choices, *envs;
} Conditions;

/* A fact that is not as it was when the recording began. */
typedef struct {
    const cJSON *then, *now;
    const RecordingHeader *began;
    const char *variant;
    bool forced;
} Change;

typedef enum {
    COMPARED = 1 << 0, /* a comparison lists it if its two sides differ in it */
    REPLAYED = 1 << 1, /* and so does a replay */
    SHOWN = COMPARED | REPLAYED,
    OPTIONAL = 1 << 2, /* see fact_is_optional */
    PRIVATE = 1 << 3,  /* it names a machine, and gets a stand-in when it is shared */
    GUESSED = 1 << 5,  /* from the command's words, by a release that did not observe runs */
    PATHS = 1 << 4,    /* a replay compares only the files' names */
} FactFlags;

typedef struct {
    const char *label; /* of a map, it goes before each key */
    /* Its value is a member of one of the conditions, a key of the plan, or what `read` makes. */
    size_t source, offset;
    FieldKind kind;
    FactFlags flags;
    const char *plan_key;
    cJSON *(*read)(const Conditions *conditions);
    const char *splits; /* variants that differ in it are not pooled; its key in their identity */
    bool (*resume)(const Change *change, GError **err); /* whether a resume goes on despite it */
} Fact;

/* clang-format off */
#define OF(part, member)                                                                           \
    .source = offsetof(Conditions, part),                                                          \
    .offset = offsetof(__typeof__(*((Conditions *)0)->part), member),                              \
    .kind = _Generic(((Conditions *)0)->part->member,                                              \
                     char *: KIND_TEXT, double: KIND_NUMBER, cJSON *: KIND_JSON)
/* clang-format on */

static cJSON *text_value(const char *text)
{
    return text ? cJSON_CreateString(text) : NULL;
}

static void add_all(cJSON *facts, const char *prefix, const cJSON *map)
{
    JSON_EACH (member, cJSON_IsObject(map) ? map : NULL) {
        g_autofree char *key = g_strconcat(prefix, member->string, NULL),
                        *text = json_scalar_text(member);
        json_set_text(facts, key, text);
    }
}

static cJSON *allowed_cpus(const Conditions *at)
{
    return json_get(at->header->plan, "cpus") ? NULL : text_value(at->header->cpus);
}

static cJSON *clock_used(const Conditions *at)
{
    return text_value(at->header->duet ? "CPU time, in duets" : NULL);
}

static cJSON *layouts_used(const Conditions *at)
{
    return text_value(at->header->layouts ? "several" : NULL);
}

static cJSON *choices(const Conditions *at)
{
    return json_copy(at->choices);
}

static cJSON *probe(const Conditions *at)
{
    const Probe *known = probe_of_plan(at->header->plan);
    return text_value(known ? known->name : json_text(at->header->plan, "trace"));
}

/* A program runs in a folder of its own. */
static cJSON *directory(const Conditions *at)
{
    return json_get(at->choices, "cmd") ? text_value(at->header->directory) : NULL;
}

static cJSON *uncommitted(const Conditions *at)
{
    return text_value(at->code && at->code->dirty == MAYBE_YES ? "yes" : NULL);
}

static void add_dependencies(cJSON *facts, const char *prefix, const GPtrArray *dependencies)
{
    LIST_EACH (const RecordedDependency, one, dependencies) {
        g_autofree char *key = g_strconcat(prefix, one->key, NULL);
        g_autofree char *inner = g_strconcat(key, ".", NULL);
        g_autofree char *variations =
            one->variations ? g_strjoinv(",", one->variations) : g_strdup("");
        json_set_format(facts, key, "%s %s%s%s", one->name ? one->name : "",
                        one->version ? one->version : "", *variations ? " " : "", variations);
        add_all(facts, inner, one->install_env);
        add_dependencies(facts, inner, one->deps);
    }
}

static cJSON *dependency_versions(const Conditions *at)
{
    cJSON *facts = cJSON_CreateObject();

    add_dependencies(facts, "", at->variant->dependencies);
    return facts;
}

static cJSON *source_files(const Conditions *at)
{
    cJSON *facts = cJSON_CreateObject();

    JSON_EACH (entry, at->header->sources) {
        g_autofree char *prefix = g_strconcat(entry->string ? entry->string : "", " ", NULL);
        add_all(facts, prefix, entry);
    }
    return facts;
}

static cJSON *interpreter_versions(const Conditions *at)
{
    cJSON *facts = cJSON_CreateObject();

    LIST_EACH (const Interpreter, interpreter, at->variant->interpreters) {
        const char *name = interpreter->name ? interpreter->name : "interpreter";
        g_autofree char *prefix = g_strconcat(name, " ", NULL);
        json_set_text(facts, name, interpreter->version);
        add_all(facts, prefix, interpreter->packages);
    }
    return facts;
}

static cJSON *leading_software(const Conditions *at)
{
    return usage_facts(at->variant->usage, true, at->variant->files);
}

static cJSON *other_software(const Conditions *at)
{
    return usage_facts(at->variant->usage, false, at->variant->files);
}

static cJSON *unseen(const Conditions *at)
{
    const VariantDescription *variant = at->variant;

    if (variant->usage)
        return text_value(variant->usage->unseen);
    return text_value(variant->libraries || variant->interpreters ? "it was not observed" : NULL);
}

static cJSON *memory(const Conditions *at)
{
    g_autofree char *text = g_strdup_printf("%.1f GiB", at->machine->memory_bytes / (1 << 30));
    return isnan(at->machine->memory_bytes) ? NULL : text_value(text);
}

/* The one member that is set, as a record has it. */
static cJSON *as_recorded(VariantDescription part)
{
    part.number = -1;

    g_autoptr(cJSON) json = description_json(&part);
    return cJSON_DetachItemFromArray(json, 0);
}

static cJSON *dependencies(const Conditions *at)
{
    return as_recorded((VariantDescription){.dependencies = at->variant->dependencies});
}

static cJSON *device(const Conditions *at)
{
    return device_json(at->device);
}

static cJSON *envs(const Conditions *at)
{
    return json_copy(at->envs);
}

static cJSON *tree(const Conditions *at)
{
    return at->variant->revision ? text_value(at->variant->revision->tree) : NULL;
}

static cJSON *binary(const Conditions *at)
{
    return at->variant->compile ? text_value(at->variant->compile->binary_sha256) : NULL;
}

static bool other_machine(G_GNUC_UNUSED const Change *change, GError **err)
{
    return fail(err, "this is another machine, " START_ANEW);
}

static bool other_variables(const Change *change, GError **err)
{
    g_autofree char *values = json_print(change->then, JSON_COMPACT);
    return fail(err, "the performance variables were %s " SET_AGAIN, values);
}

static bool other_named_variables(const Change *change, GError **err)
{
    g_autofree char *values =
        change->then ? json_print(change->then, JSON_COMPACT) : g_strdup("unset");

    return header_is_of_first_release(change->began) ||
           fail(err, "the variables that the command names were %s " SET_AGAIN, values);
}

/* A scheduler hands out other CPUs each time, so only their number must be the same. */
static bool other_cpus(const Change *change, GError **err)
{
    const char *then = cJSON_GetStringValue(change->then), *now = cJSON_GetStringValue(change->now);

    return !then || !now || cpu_list_count(then) == cpu_list_count(now) ||
           fail(err, "it began on CPUs %s and would go on with %s, " START_ANEW, then, now);
}

bool facts_fail_changed_file(const char *name, GError **err)
{
    return fail(err,
                "%s has changed, " START_ANEW
                ", or add --force if the runs themselves write that file",
                name);
}

bool facts_fail_other_software(const Software *then, const Software *now, GError **err)
{
    g_autofree char *before = software_version_text(then), *after = software_version_text(now);

    return fail(err, "it began with %s %s and would go on with %s %s, " START_ANEW, then->name,
                before, now->name, after);
}

static bool other_files(const Change *change, GError **err)
{
    JSON_EACH (file, change->forced ? NULL : change->then) {
        if (file->string && !json_equal(file, json_get(change->now, file->string)))
            return facts_fail_changed_file(file->string, err);
    }
    return true;
}

static bool other_build(const Change *change, GError **err)
{
    return fail(err, "%s or what it depends on has changed, " START_ANEW, change->variant);
}

/*
 * Differences are listed in this order, and a resume gives the first reason that it finds. A new
 * row that `splits` keeps new runs from pooling with stored ones wherever it has a value.
 * What was observed is not known until a run is over, so table/pool.c compares that by itself.
 */
static const Fact facts[] = {
    {"", .read = leading_software, .flags = SHOWN},
    {OF(machine, id), .splits = "machine", .resume = other_machine},
    {"host", OF(machine, host), .flags = SHOWN | PRIVATE},
    {"node", OF(machine, node), .flags = SHOWN | PRIVATE},
    {"model", OF(machine, model), .flags = SHOWN},
    {"gpu", OF(machine, gpu), .flags = SHOWN},
    {"cpu", OF(machine, cpu.name), .flags = SHOWN},
    {"cpu count", OF(machine, cpu.num_proc), .flags = SHOWN},
    {"cpu governor", OF(machine, cpu.governor), .flags = SHOWN},
    {"os", OF(machine, os.name), .flags = SHOWN},
    {"kernel", OF(machine, os.name_short), .flags = SHOWN},
    {"cpus", .plan_key = "cpus", .flags = SHOWN},
    {"server's cpus", .plan_key = "serve_cpus", .flags = SHOWN, .splits = "serve_cpus"},
    {"allowed cpus", .read = allowed_cpus, .flags = SHOWN | OPTIONAL},
    {"OpenCL device", OF(device, name), .flags = SHOWN},
    {"OpenCL driver", OF(device, driver), .flags = SHOWN},
    {.read = device, .splits = "device"},
    {"env.", OF(header, variables), .flags = SHOWN, .splits = "variables",
     .resume = other_variables},
    {OF(header, cpus), .splits = "cpus", .resume = other_cpus},
    {OF(variant, build_key), .splits = "build_key", .resume = other_build},
    {.read = dependencies, .resume = other_build},
    {OF(header, sources), .resume = other_build},
    {"env.", OF(variant, named_variables), .flags = SHOWN, .splits = "named_variables",
     .resume = other_named_variables},
    {"", .read = choices, .flags = SHOWN, .splits = "choices"},
    {"trace", .read = probe, .flags = SHOWN},
    {"clock", .read = clock_used, .flags = SHOWN, .splits = "clock"},
    {.read = layouts_used, .splits = "layouts"},
    {.plan_key = "trace", .splits = "trace"},
    {.plan_key = "dvdt_prof", .splits = "dvdt_prof"},
    {"extract ", .plan_key = "extract", .flags = SHOWN, .splits = "extract"},
    {"directory", .read = directory, .flags = COMPARED, .splits = "directory"},
    {"commit", OF(code, commit), .flags = SHOWN},
    {"uncommitted changes", .read = uncommitted, .flags = SHOWN},
    {.read = tree, .splits = "revision"},
    {.read = binary, .splits = "binary"},
    {"", .read = dependency_versions, .flags = SHOWN},
    {.read = envs, .splits = "dependencies"},
    {"library ", OF(variant, libraries), .flags = SHOWN | PATHS | GUESSED},
    {"file ", OF(variant, files), .flags = SHOWN, .splits = "files", .resume = other_files},
    {"", .read = source_files, .flags = SHOWN},
    {"", .read = interpreter_versions, .flags = SHOWN | GUESSED},
    {"", .read = other_software, .flags = SHOWN},
    {UNSEEN_LABEL, .read = unseen, .flags = SHOWN},
    {"architecture", OF(machine, os.abi), .flags = REPLAYED},
    {"cpu features", OF(machine, cpu.cpu_features), .flags = REPLAYED},
    {"memory", .read = memory, .flags = REPLAYED},
    {"ckx", OF(header, ckx_version), .flags = REPLAYED},
};

static Conditions conditions_of(const RecordingHeader *header, const VariantDescription *variant,
                                const cJSON *chosen)
{
    const Machine *machine = variant->machine ? variant->machine : header->machine;

    return (Conditions){.header = header,
                        .variant = variant,
                        .machine = machine ? machine : &unknown_machine,
                        .device = variant->device,
                        .code = variant->revision ? variant->revision : header->git,
                        .choices = chosen};
}

/* NULL if it has none. */
static cJSON *value_of(const Fact *fact, const Conditions *conditions)
{
    if (fact->read)
        return fact->read(conditions);
    if (fact->plan_key)
        return json_copy(json_get(conditions->header->plan, fact->plan_key));

    const char *part = *(const char *const *)((const char *)conditions + fact->source);
    const void *member = part ? part + fact->offset : NULL;
    if (!member)
        return NULL;
    if (fact->kind == KIND_NUMBER)
        return isnan(*(const double *)member) ? NULL : cJSON_CreateNumber(*(const double *)member);
    return fact->kind == KIND_TEXT ? text_value(*(char *const *)member)
                                   : json_copy(*(cJSON *const *)member);
}

char *facts_identity(const RecordingHeader *header, const VariantDescription *variant,
                     const cJSON *env_digests)
{
    g_autoptr(cJSON) identity = cJSON_CreateObject();
    Conditions conditions = conditions_of(header, variant, variant->choices);

    conditions.envs = env_digests;
    for (const Fact *fact = facts; fact < facts + G_N_ELEMENTS(facts); fact++) {
        cJSON *value = fact->splits ? value_of(fact, &conditions) : NULL;
        if (value)
            json_set_new(identity, fact->splits, value);
    }
    return uid_from_json(identity);
}

bool facts_check_resume(const RecordingHeader *then, const RecordingHeader *now, bool forced,
                        GError **err)
{
    if (list_length(then->variants) != list_length(now->variants))
        return fail(err, "the plan now has other variants, " START_ANEW);
    for (guint i = 0; i < list_length(then->variants); i++) {
        const VariantDescription *recorded = then->variants->pdata[i],
                                 *current = now->variants->pdata[i];
        Conditions before = conditions_of(then, recorded, recorded->choices),
                   after = conditions_of(now, current, current->choices);
        for (const Fact *fact = facts; fact < facts + G_N_ELEMENTS(facts); fact++) {
            g_autoptr(cJSON) was = fact->resume ? value_of(fact, &before) : NULL,
                             is = fact->resume ? value_of(fact, &after) : NULL;
            if (!json_equal(was, is) &&
                !fact->resume(&(Change){was, is, then, current->name, forced}, err))
                return false;
        }
    }
    return true;
}

static void keep_file_names(cJSON *paths)
{
    JSON_EACH (path, paths) {
        const char *slash = cJSON_IsString(path) ? strrchr(path->valuestring, '/') : NULL;
        if (slash)
            memmove(path->valuestring, slash + 1, strlen(slash));
    }
}

/* Those that have all the flags `with`, and none of `without`. */
static cJSON *labelled(const Conditions *conditions, FactFlags with, FactFlags without)
{
    cJSON *all = cJSON_CreateObject();

    for (const Fact *fact = facts; fact < facts + G_N_ELEMENTS(facts); fact++) {
        bool wanted = (fact->flags & (with | without)) == with;
        g_autoptr(cJSON) value = wanted ? value_of(fact, conditions) : NULL;
        if (with & REPLAYED && fact->flags & PATHS)
            keep_file_names(value);
        if (cJSON_IsObject(value))
            add_all(all, fact->label, value);
        else if (value)
            json_set(all, fact->label, g_steal_pointer(&value));
    }
    return all;
}

cJSON *variant_facts(const TableVariant *variant, bool with_guesses)
{
    Conditions conditions =
        conditions_of(variant->recording->header, variant->description, variant->choices);
    return labelled(&conditions, COMPARED, with_guesses ? 0 : GUESSED);
}

/* Of the entries' files, a replay lists only those that a program borrows. */
static void gather(cJSON *lists, const cJSON *values, const cJSON *left_out)
{
    JSON_EACH (value, values) {
        const char *label = value->string;
        bool wanted = !json_get(left_out, label) && !text_after(label, "program:") &&
                      !text_after(label, "package:");
        g_autofree char *text = wanted ? json_scalar_text(value) : NULL;
        cJSON *list = text ? json_list_in(lists, label) : NULL;
        if (list && json_length(list) < MOST_VALUES)
            json_push_unique(list, text);
    }
}

cJSON *table_facts(const Table *table, bool with_guesses)
{
    g_autoptr(cJSON) lists = cJSON_CreateObject();
    cJSON *joined = cJSON_CreateObject();

    LIST_EACH (const TableVariant, variant, table->variants) {
        Conditions conditions =
            conditions_of(variant->recording->header, variant->description, variant->choices);
        g_autoptr(cJSON) values = labelled(&conditions, SHOWN, with_guesses ? 0 : GUESSED);
        /* CK's choices have other names than those of the plan that replays them. */
        gather(lists, values, recording_is_imported(variant->recording) ? variant->choices : NULL);
    }
    LIST_EACH (const Recording, recording, table->recordings) {
        const VariantDescription none = {0};
        Conditions conditions = conditions_of(recording->header, &none, NULL);
        g_autoptr(cJSON) values = labelled(&conditions, REPLAYED, COMPARED);
        gather(lists, values, NULL);
    }
    JSON_EACH (list, lists) {
        g_autofree char *text = json_join(list, "; ");
        json_set_new(joined, list->string, cJSON_CreateString(text));
    }
    return joined;
}

bool fact_differs(const char *label, const cJSON *then, const cJSON *now)
{
    const cJSON *before = json_get(then, label), *after = json_get(now, label);

    if (text_equal(label, UNSEEN_LABEL))
        return true;
    if (before && after)
        return !json_equal(before, after);
    return !fact_is_observed(label) || !json_get(before ? now : then, UNSEEN_LABEL);
}

bool fact_is_optional(const char *label)
{
    for (const Fact *fact = facts; fact < facts + G_N_ELEMENTS(facts); fact++) {
        if (fact->flags & OPTIONAL && text_equal(fact->label, label))
            return true;
    }
    return false;
}

const char *facts_private_labels(void)
{
    static GString *labels;

    if (labels)
        return labels->str;
    labels = g_string_new(NULL);
    for (const Fact *fact = facts; fact < facts + G_N_ELEMENTS(facts); fact++) {
        if (fact->flags & PRIVATE)
            g_string_append_printf(labels, "%s%s", labels->len ? "|" : "", fact->label);
    }
    return labels->str;
}
