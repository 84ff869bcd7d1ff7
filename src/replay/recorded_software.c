#include "replay/recorded_software.h"

#include "analysis/summaries.h"
#include "analysis/values.h"
#include "base/fs.h"
#include "base/hash.h"
#include "base/notice.h"
#include "base/words.h"
#include "deps/pinned.h"

/*
 * A replay's plan still has its original's paths, so its environments go by the prefixes that they
 * first had. `earlier` is that replay's restoration, or NULL.
 */
static Usage usage_of(const TableVariant *variant, const Restoration *earlier)
{
    const Usage *own = variant->description->usage,
                *first = restoration_usage(earlier, variant->name);
    bool restored = first && restoration_applies(earlier, variant->factors);

    return (Usage){.software = own->software,
                   .environments = (restored ? first : own)->environments,
                   .unseen = own->unseen,
                   .same_as = -1};
}

static void take_usages(Restoration *restoration, const Table *table, const Restoration *earlier)
{
    g_autoptr(cJSON) indexes = cJSON_CreateObject();

    restoration->variants = cJSON_CreateObject();
    LIST_EACH (const TableVariant, variant, table->variants) {
        if (!variant->description->usage)
            continue;

        Usage usage = usage_of(variant, earlier);
        g_autoptr(cJSON) json = usage_json(&usage);
        g_autofree char *digest = uid_from_json(json);
        if (!json_get(indexes, digest)) {
            json_set_number(indexes, digest, list_length(restoration->usages));
            list_add(&restoration->usages, struct_copy(&usage_type, &usage));
        }
        json_set_new(restoration->variants, variant->name, json_copy(json_get(indexes, digest)));
    }
}

/* A copy of venv/bin/python would stand where the link to the whole environment must go. */
static void forget_files_in(Bundle *bundle, const char *group, const char *prefix)
{
    g_autofree char *inside = fs_join(prefix, "/"), *project = fs_join(bundle->directory, "/");
    cJSON *files = text_after(project, inside) ? NULL : bundle_group(bundle, group);

    for (cJSON *file = json_first(files), *next; file; file = next) {
        g_autofree char *path = g_canonicalize_filename(file->string, bundle->directory);
        next = file->next;
        if (text_after(path, inside) && !json_get(bundle->bindings, file->string))
            cJSON_Delete(cJSON_DetachItemViaPointer(files, file));
    }
}

static bool take_environment(Bundle *bundle, const SoftwareEnvironment *environment, GError **err)
{
    bool restores = bundle->restore->mode != RESTORE_NO;

    if (restores && !pinned_check(environment, err))
        return false;

    g_auto(GStrv) places = g_strdupv(environment->links);
    words_merge(&places, WORDS(environment->prefix));
    WORDS_EACH (place, places) {
        forget_files_in(bundle, BUNDLE_NAMED, place);
        if (restores)
            forget_files_in(bundle, BUNDLE_INCLUDED, place);
    }
    return true;
}

static void add_factor(Bundle *bundle)
{
    cJSON *levels = json_list_in(json_object_in(bundle->plan, "vary"), SOFTWARE_FACTOR);

    WORDS_EACH (level, WORDS(LEVEL_RECORDED, LEVEL_LOCAL))
        json_set_text(json_push_object(levels), "name", level);
}

bool recorded_software_take(Bundle *bundle, const Table *original, const char *metric,
                            RestoreMode mode, GError **err)
{
    g_autoptr(Restoration) earlier = bundle->restore;
    Restoration *restoration = bundle->restore = restoration_new();
    guint environments = 0;

    restoration->mode = mode;
    take_usages(restoration, original, earlier);
    LIST_EACH (const Usage, usage, restoration->usages) {
        environments += list_length(usage->environments);
        LIST_EACH (const SoftwareEnvironment, environment, usage->environments)
            if (!take_environment(bundle, environment, err))
                return false;
    }
    if (mode == RESTORE_NO && !restoration->usages)
        g_clear_pointer(&bundle->restore, restoration_free);
    if (mode == RESTORE_YES && !environments)
        warn("the record has no conda or Python environment, so there is nothing to restore");
    if (mode != RESTORE_BOTH)
        return true;
    if (!environments)
        return fail_usage(err, "--restore=both has nothing to compare: the record has no conda or "
                               "Python environment");
    if (json_at(bundle->plan, "vary", SOFTWARE_FACTOR, NULL))
        return fail_usage(err, "--restore=both adds the factor " SOFTWARE_FACTOR
                               ", which this plan has already; give --restore");

    if (original->variants->len == 1) {
        const TableVariant *only = table_variant(original, 0);
        g_autoptr(GArray) values = counted_values(only, &only->metrics, metric);
        Interval mean = sample_summarise(sample_of(values), MEAN_CONFIDENCE).mean;
        restoration->low = mean.low;
        restoration->high = mean.high;
    }
    add_factor(bundle);
    return true;
}

GStrv recorded_software_installs(const Bundle *bundle)
{
    const Restoration *restoration = bundle->restore;
    GStrv texts = g_new0(char *, 1);

    LIST_EACH (const Usage, usage, restoration && restoration->mode ? restoration->usages : NULL) {
        LIST_EACH (const SoftwareEnvironment, environment, usage->environments) {
            g_autofree char *text = pinned_describe(environment);
            words_merge(&texts, WORDS(text));
        }
    }
    return texts;
}

const char *recorded_software_offer(const Bundle *bundle)
{
    const Restoration *restoration = bundle->restore;

    LIST_EACH (const Usage, usage, restoration && !restoration->mode ? restoration->usages : NULL) {
        if (list_length(usage->environments))
            return "The record lists the packages of its environment: add --restore to install "
                   "them in ckx's cache.";
    }
    return NULL;
}
