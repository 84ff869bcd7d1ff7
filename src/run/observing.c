#include "run/observing.h"

#include "base/file_kinds.h"
#include "base/fs.h"
#include "base/hash.h"
#include "base/notice.h"
#include "base/shell.h"
#include "base/text.h"
#include "bundle/stored.h"
#include "bundle/used.h"
#include "run/inventory.h"
#include "run/measure.h"
#include "run/provenance.h"
#include "run/revision_builds.h"
#include "secret/secrets.h"
#include "table/facts.h"

/* A run that fails shows only some of what its variant uses. */
#define MOST_TRIES 3

typedef struct {
    int tries;
    bool done;
    bool recorded; /* before a resume, so what is seen now is only checked against that */
} Progress;

struct Observing {
    Session *session;
    const JournalTarget *target;
    const Entry *experiment;
    Bundle *bundle; /* as the record has it */
    Inventory *inventory;
    Progress *variants;
    GHashTable *firsts; /* {digest of a usage: 1 + the variant that was journalled with it} */
};

static const TableVariant *results_of(const Observing *observing, guint index)
{
    return table_variant(observing->target->table, observing->target->first_variant + index);
}

static bool has_run_well(const TableVariant *variant)
{
    for (guint i = 0; i < variant->rows->len; i++) {
        if (variant_row(variant, i)->status == ROW_OK)
            return true;
    }
    return false;
}

Observing *observing_new(Session *session, const JournalTarget *target, const Entry *experiment)
{
    Observing *observing = g_new(Observing, 1);
    const Entry *own = session->options.bundle ? NULL : experiment;
    Bundle *stored = own ? bundle_from_header(own, target->recording->header, NULL) : NULL;

    if (stored) {
        GHashTableIter each;
        void *sum, *path;
        for (g_hash_table_iter_init(&each, session_bundle(session)->paths);
             g_hash_table_iter_next(&each, &sum, &path);)
            g_hash_table_insert(stored->paths, g_strdup(sum), g_strdup(path));
    }
    *observing = (Observing){session,
                             target,
                             own,
                             stored,
                             inventory_new(session, stored ? stored : session_bundle(session)),
                             g_new0(Progress, session->workloads->len),
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (guint i = 0; i < session->workloads->len; i++) {
        const TableVariant *results = results_of(observing, i);
        Workload *workload = session->workloads->pdata[i];
        observing->variants[i].recorded = results->description->usage && has_run_well(results);
        if (!results->description->usage && has_run_well(results))
            accesses_miss(workload->accesses, "the release that began it did not observe runs");
    }
    return observing;
}

void observing_free(Observing *observing)
{
    inventory_free(observing->inventory);
    g_clear_pointer(&observing->bundle, bundle_free);
    g_hash_table_unref(observing->firsts);
    g_free(observing->variants);
    g_free(observing);
}

static bool check_file(Observing *observing, const char *name, const char *path, const char *then,
                       GError **err)
{
    g_autofree char *now = path ? inventory_version_of(observing->inventory, path, then) : NULL;
    return !path || text_equal(now, then) || facts_fail_changed_file(name, err);
}

bool observing_check_resume(Observing *observing, GError **err)
{
    const Session *session = observing->session;

    /* A bundle's files are laid out from the record. */
    for (guint i = 0;
         !session->options.forced && !session->options.bundle && i < session->workloads->len; i++) {
        const Usage *usage = results_of(observing, i)->description->usage;
        JSON_EACH (file, usage && cJSON_IsObject(usage->files) ? usage->files : NULL) {
            g_autofree char *path = g_canonicalize_filename(file->string, session->caller_dir);
            if (!check_file(observing, file->string, path, file->valuestring, err))
                return false;
        }
        LIST_EACH (const Software, software, usage ? usage->software : NULL) {
            if (software->origin == ORIGIN_FILE &&
                !check_file(observing, software->path, software->path, software->version, err))
                return false;
        }
    }
    return true;
}

void observing_before(Observing *observing, guint variant, Round round)
{
    Workload *workload = observing->session->workloads->pdata[variant];

    workload->observed = workload->blocked || observing->variants[variant].done ? OBSERVED_NOT
                         : round.warmup                                         ? OBSERVED_CLOSELY
                                                                                : OBSERVED_CHEAPLY;
}

static const Software *namesake_in(const Usage *usage, const Software *software)
{
    const Software *found = NULL;

    LIST_EACH (const Software, other, usage->software) {
        if (other->origin == software->origin && text_equal(other->name, software->name) &&
            (!found || text_equal(other->version, software->version)))
            found = other;
    }
    return found;
}

static bool fail_newcomer(const char *name, GError **err)
{
    return fail(err,
                "it would go on with %s, which its first runs did not use; start a new benchmark, "
                "or add --force if later runs always do",
                name);
}

/* A later run may well do less than the first. */
static bool check_same_software(const Usage *then, const Usage *now, GError **err)
{
    LIST_EACH (const Software, software, now->software) {
        const Software *old = namesake_in(then, software);
        if (old && !(text_equal(old->version, software->version) &&
                     text_equal(old->build, software->build)))
            return facts_fail_other_software(old, software, err);
        if (!old && !then->unseen && software->role != ROLE_OTHER)
            return fail_newcomer(software->name, err);
    }
    JSON_EACH (file, then->unseen ? NULL : now->files) {
        if (!json_get(then->files, file->string) && file_is_source(file->string, file->string))
            return fail_newcomer(file->string, err);
    }
    return true;
}

static char *refusal_of(Observing *observing, const Workload *workload)
{
    g_autofree char *name = inventory_live_file(observing->inventory, workload);

    if (!name)
        return NULL;
    return g_strdup_printf(
        "rev=%s read %s from your working tree, and not its own. Give paths from the current "
        "folder, as in --env.PYTHONPATH=src, so that each revision finds its own files; or, to run "
        "every revision with today's, name the file with --include",
        workload->variant->rev, name);
}

static void tell_of_withheld(const Observing *observing, const Bundle *more)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    JSON_EACH (name, json_get(more->withheld, BUNDLE_NAMED))
        g_ptr_array_add(names, name->valuestring);

    g_autofree char *list = texts_briefly(names);
    if (*list && !observing->session->role.follows_another)
        notice("The record leaves out what looks private: %s. --include=FILE keeps one.", list);
}

/* Variants mostly use the same, and the journal has that once. */
static Usage *shortened(Observing *observing, int variant, Usage *usage, bool is_final)
{
    g_autoptr(cJSON) json = usage_json(usage);
    g_autofree char *digest = hash_json(json);
    int first = GPOINTER_TO_INT(g_hash_table_lookup(observing->firsts, digest)) - 1;

    if (first < 0) {
        if (is_final)
            g_hash_table_insert(observing->firsts, g_steal_pointer(&digest),
                                GINT_TO_POINTER(variant + 1));
        return usage;
    }
    usage_free(usage);
    usage = usage_new();
    usage->same_as = first;
    return usage;
}

char *observing_refusal(const Observing *observing)
{
    const char *path = inventory_edited_code(observing->inventory);
    return path ? g_strdup_printf("%s was changed while it was being measured; measure again", path)
                : NULL;
}

bool observing_after(Observing *observing, Run *run, char **refusal, GError **err)
{
    Workload *workload = observing->session->workloads->pdata[run->variant];
    Progress *progress = &observing->variants[run->variant];

    if (!workload->observed)
        return true;
    workload->observed = OBSERVED_NOT;
    progress->done = run->status == ROW_OK || ++progress->tries == MOST_TRIES;
    if (workload->accesses->missing_preload)
        run_set_status(run, ROW_UNAVAILABLE, workload->accesses->missing_preload);

    revision_build_check_run(workload);

    g_autofree char *live = refusal_of(observing, workload);
    if (live)
        run_set_status(run, ROW_FAILED, live);
    if (live && !*refusal)
        *refusal = g_steal_pointer(&live);

    g_autoptr(Bundle) more =
        observing->experiment && !progress->recorded ? bundle_new(NULL, NULL) : NULL;
    g_autoptr(Usage) usage = inventory_take(observing->inventory, workload, more);
    conceal_struct(&usage_type, usage);
    if (progress->recorded)
        return observing->session->options.forced ||
               check_same_software(results_of(observing, run->variant)->description->usage, usage,
                                   err);
    run->usage = shortened(observing, run->variant, g_steal_pointer(&usage), progress->done);
    if (progress->done)
        g_clear_pointer(&workload->accesses, accesses_free);
    if (!more || !(more->files || more->folders))
        return true;
    tell_of_withheld(observing, more);
    return used_store(more, observing->experiment, observing->session->id, err);
}
