#include "bundle/gather.h"

#include <string.h>

#include "base/fs.h"
#include "base/listing.h"
#include "base/notice.h"
#include "base/text.h"
#include "build/borrowed.h"
#include "build/sources.h"
#include "bundle/inputs.h"
#include "bundle/reference_outputs.h"
#include "bundle/revision_files.h"
#include "deps/dataset.h"
#include "deps/install.h"
#include "deps/need.h"
#include "store/lookup.h"

static char *group_of(const Entry *entry)
{
    return g_strconcat(entry->module, ":", entry->name, NULL);
}

static bool has_entry(const Gathering *gathering, const Entry *entry)
{
    g_autofree char *group = group_of(entry);
    return bundle_group(gathering->bundle, group) != NULL;
}

static bool add_file(const Gathering *gathering, const char *group, const char *name,
                     const char *path, GError **err)
{
    if (!fs_is_file(path) || json_get(bundle_group(gathering->bundle, group), name))
        return true;

    const char *sum = hash_cache_get(gathering->hashes, path, err);
    if (sum)
        bundle_add_file(gathering->bundle, group, name, path, sum);
    return sum != NULL;
}

/* With no digest, the entry's files are hashed now. */
static bool add_entry(const Gathering *gathering, Entry *entry, const cJSON *digest, GError **err)
{
    if (has_entry(gathering, entry))
        return true;

    g_autofree char *group = group_of(entry);
    g_autoptr(cJSON) fresh = digest ? NULL : sources_digest(entry, err);
    if (!digest && !fresh)
        return false;
    JSON_EACH (file, digest ? digest : fresh) {
        g_autofree char *path = fs_join(entry->path, file->string);
        g_autoptr(GString) concealed = source_as_recorded(file->string, path);
        bundle_add_file(gathering->bundle, group, file->string, path, file->valuestring);

        g_autofree char *sum =
            concealed ? bundle_make_content(gathering->bundle, concealed, err) : NULL;
        if (concealed && !sum)
            return false;
    }
    gathering->bundle->has_untrusted |= !repo_is_trusted(entry->repo);
    json_set_text(gathering->bundle->uids, group, entry_uid(entry));

    const char *base_name = json_text(entry_meta(entry, NULL), "_base_entry");
    if (text_is_empty(base_name))
        return true;

    g_autoptr(Entry) base = store_find_in(gathering->store, entry->module, base_name, err);
    return base && add_entry(gathering, base, NULL, err);
}

static void warn_left_out(const Gathering *gathering, const Entry *entry, const char *name,
                          const char *place)
{
    if (!gathering->quiet)
        warn("%s:%s names %s, outside its %s, so a replay or a target will not get that",
             entry->module, entry->name, name, place);
}

/* Wherever a dataset's files are, the bundle has them in the entry. */
bool gather_dataset(const Gathering *gathering, Entry *entry, GError **err)
{
    if (has_entry(gathering, entry))
        return true;

    const cJSON *meta = entry_meta(entry, err);
    g_autofree char *meta_path = entry_meta_path(entry), *group = group_of(entry);
    g_autofree char *sum = meta ? source_hash(DESCRIPTION_FILE, meta_path, err) : NULL;
    g_autoptr(cJSON) digest = cJSON_CreateObject();
    json_set_text(digest, DESCRIPTION_FILE, sum);
    if (!sum || !add_entry(gathering, entry, digest, err))
        return false;

    g_auto(GStrv) names = json_words(json_get(meta, "dataset_files"));
    g_autofree char *folder =
        g_canonicalize_filename(json_text_or(meta, "dataset_path", "."), entry->path);
    for (char **name = names; *name; name++) {
        g_autofree char *path = fs_join(folder, *name);
        if (fs_leads_outside(*name))
            warn_left_out(gathering, entry, *name, "folder");
        else if (!add_file(gathering, group, *name, path, err))
            return false;
    }
    return true;
}

static bool add_neighbour(const Gathering *gathering, const Entry *entry, const char *given,
                          GError **err)
{
    g_autofree char *top = g_canonicalize_filename(given, entry->path);
    g_autofree char *repo = g_strconcat(entry->repo->path, "/", NULL);
    g_autofree char *own = g_strconcat(entry->path, "/", NULL);
    g_autofree char *folder = fs_is_dir(top) ? g_strdup(top) : g_path_get_dirname(top);

    if (!text_after(given, ".."))
        return true;
    if (!text_after(top, repo)) {
        warn_left_out(gathering, entry, given, "repo's folders");
        return true;
    }

    /* The headers beside a source file are taken too. */
    g_autoptr(GPtrArray) names = fs_list_files(folder, NULL, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = fs_join(folder, name);
        bool is_header = g_regex_match_simple("\\.(h|hh|hpp|hxx|inc|def)$", name, 0, 0);
        if ((is_header || text_equal(path, top)) && !text_after(path, own) &&
            !add_file(gathering, BUNDLE_NEIGHBOURS, text_after(path, repo), path, err))
            return false;
    }
    return true;
}

bool gather_program(const Gathering *gathering, Entry *entry, const cJSON *digest, GError **err)
{
    g_autoptr(GPtrArray) borrowed = borrowed_find(gathering->store, entry->meta, err);

    if (!borrowed || !add_entry(gathering, entry, digest, err))
        return false;
    for (guint i = 0; i < borrowed->len; i++) {
        const Borrowed *one = borrowed->pdata[i];
        if (one->entry && !add_entry(gathering, one->entry, one->sources, err))
            return false;
    }
    for (const char *const *key = WORDS("source_files", "include_dirs"); *key; key++) {
        g_auto(GStrv) paths = json_words(json_get(entry->meta, *key));
        for (char **path = paths; *path; path++) {
            if (!add_neighbour(gathering, entry, *path, err))
                return false;
        }
    }
    return true;
}

/* Built-in soft entries describe the machine that they are on, so each ckx uses its own. */
static bool add_provider(const Gathering *gathering, Entry *provider, GError **err)
{
    if (text_equal(provider->module, "soft"))
        return provider->repo->built_in || add_entry(gathering, provider, NULL, err);

    g_autoptr(GPtrArray) entries = package_source_entries(provider, err);
    for (guint i = 0; entries && i < entries->len; i++) {
        if (!add_entry(gathering, entries->pdata[i], NULL, err))
            return false;
    }
    return entries != NULL;
}

bool gather_providers(const Gathering *gathering, const GPtrArray *deps, GHashTable *seen,
                      GError **err)
{
    for (guint i = 0; i < deps->len; i++) {
        const Env *env = ((Dependency *)deps->pdata[i])->env;
        if (!g_hash_table_add(seen, env->uid))
            continue;

        g_autofree char *name =
            g_strconcat(json_text_or(env->meta, "source_repo", ""), ":", env_source(env), NULL);
        g_autoptr(Cid) cid = *env_source(env) ? cid_parse(name, NULL) : NULL;
        g_autoptr(Entry) provider = cid ? store_find(gathering->store, cid, NULL) : NULL;
        if ((provider && !add_provider(gathering, provider, err)) ||
            !gather_providers(gathering, env->deps, seen, err))
            return false;
    }
    return true;
}

static void tell_of_withheld(const Bundle *bundle)
{
    g_autoptr(cJSON) untracked = cJSON_CreateArray();

    JSON_EACH (group, bundle->withheld) {
        g_autofree char *list = list_briefly(group);
        if (strchr(group->string, ':'))
            notice("The record leaves out what looks private in %s: %s", group->string, list);
        else if (text_equal(group->string, BUNDLE_INCLUDED))
            notice("The record leaves out what looks private: %s. --include=FILE keeps one.", list);
    }
    JSON_EACH (file, bundle_group(bundle, BUNDLE_UNTRACKED))
        json_push_text(untracked, file->string);

    g_autofree char *list = list_briefly(untracked);
    if (*list)
        notice("The record leaves out uncommitted files that are no sources: %s. --include=FILE "
               "keeps one.",
               list);
}

bool gather_outside_files(Gathering *gathering, const GPtrArray *variants, const Entry *program,
                          GError **err)
{
    if (!gather_inputs(gathering, variants, program ? program->meta : NULL, err) ||
        !revisions_gather(gathering->bundle, gathering->objects, program, err))
        return false;
    if (!gathering->quiet)
        tell_of_withheld(gathering->bundle);
    return true;
}

static bool add_candidates(const Gathering *gathering, const cJSON *wanted, bool consent,
                           GError **err)
{
    JSON_EACH (rules, cJSON_IsObject(wanted) ? wanted : NULL) {
        g_autoptr(Need) need = need_new(rules, NULL, NULL, "", NULL);
        for (const char *const *module = WORDS("soft", "package"); need && *module; module++) {
            g_autoptr(Cid) cid = cid_new(NULL, *module, NULL);
            g_autoptr(GPtrArray) all = store_search(gathering->store, cid, WORDS(NULL), NULL);
            for (guint i = 0; i < all->len; i++) {
                Entry *entry = all->pdata[i];
                if (has_entry(gathering, entry) || !need_accepts_provider(need, entry) ||
                    !(consent || repo_is_trusted(entry->repo)))
                    continue;
                if (!add_provider(gathering, entry, err) ||
                    (has_entry(gathering, entry) &&
                     !add_candidates(gathering, json_get(entry->meta, "deps"), consent, err)))
                    return false;
            }
        }
    }
    return true;
}

/* A choice that is missing or ambiguous is left for the session to explain. */
static bool add_dataset_of(const Gathering *gathering, const Variant *variant, const cJSON *command,
                           bool consent, GError **err)
{
    g_auto(GStrv) tags = command_dataset_tags(command);
    const char *given = json_text(variant->settings, "dataset_uoa");
    g_autofree char *name = given ? variant_fill(variant, given, false, 0, NULL) : NULL;
    g_autoptr(Dataset) dataset =
        *tags || name ? dataset_choose(gathering->store, AS_WORDS(tags), name, NULL, NULL) : NULL;

    return !dataset || ((!json_first(json_get(dataset->entry->meta, "cm_properties")) ||
                         entry_check_trust(dataset->entry, consent, err)) &&
                        gather_dataset(gathering, dataset->entry, err));
}

static bool add_possible(const Gathering *gathering, Entry *program, const GPtrArray *variants,
                         bool consent, GError **err)
{
    const cJSON *meta = entry_meta(program, err);

    if (!meta || !entry_check_trust(program, consent, err) ||
        !gather_program(gathering, program, NULL, err) ||
        !add_candidates(gathering, meta_compile_dependencies(meta), consent, err) ||
        !add_candidates(gathering, json_get(meta, "run_deps"), consent, err))
        return false;
    gathering->bundle->references = reference_digests(program);
    JSON_EACH (command, json_get(meta, "run_cmds")) {
        if (!add_candidates(gathering, json_get(command, "run_deps"), consent, err))
            return false;
        for (guint i = 0; i < variants->len; i++) {
            const Variant *variant = variants->pdata[i];
            const char *key = json_text(variant->settings, "cmd_key");
            if ((!key || strchr(key, '{') || text_equal(key, command->string)) &&
                !add_dataset_of(gathering, variant, command, consent, err))
                return false;
        }
    }
    return true;
}

Bundle *bundle_from_plan(const Store *store, const Plan *plan, const char *caller_dir, bool consent,
                         GError **err)
{
    g_autoptr(Bundle) bundle = bundle_new(plan->document, caller_dir);
    g_autoptr(GPtrArray) variants = plan_variants(plan, err);
    g_autoptr(Entry) program =
        variants && plan->program ? store_find_in(store, "program", plan->program, err) : NULL;
    g_autoptr(HashCache) hashes = hash_cache_new();
    Gathering gathering = {bundle, store, .hashes = hashes};

    if (!variants ||
        (plan->program && !(program && add_possible(&gathering, program, variants, consent, err))))
        return NULL;
    return gather_outside_files(&gathering, variants, program, err) ? g_steal_pointer(&bundle)
                                                                    : NULL;
}
