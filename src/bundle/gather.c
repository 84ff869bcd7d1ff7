#include "bundle/gather.h"

#include <string.h>

#include "base/fs_tree.h"
#include "base/notice.h"
#include "base/words.h"
#include "build/borrowed.h"
#include "build/sources.h"
#include "bundle/downloads.h"
#include "bundle/inputs.h"
#include "bundle/reference_outputs.h"
#include "bundle/revision_files.h"
#include "deps/parts.h"
#include "deps/providers.h"
#include "store/find.h"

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

    g_autoptr(Entry) base = NULL;
    return entry_find_base(entry, &base, err) && (!base || add_entry(gathering, base, NULL, err));
}

static void warn_left_out(const Gathering *gathering, const Entry *entry, const char *name,
                          const char *place)
{
    if (!gathering->quiet)
        warn("%s:%s names %s, outside its %s, so a replay or a target will not get that",
             entry->module, entry->name, name, place);
}

/* Wherever a dataset's files are, the bundle has them in the entry. */
bool gather_dataset(const Gathering *gathering, const Dataset *dataset, GError **err)
{
    Entry *entry = dataset->entry;

    if (has_entry(gathering, entry))
        return true;

    g_autofree char *meta_path = entry_meta_path(entry), *group = group_of(entry);
    g_autofree char *sum = source_hash(DESCRIPTION_FILE, meta_path, err);
    g_autoptr(cJSON) digest = cJSON_CreateObject();
    json_set_text(digest, DESCRIPTION_FILE, sum);
    if (!sum || !add_entry(gathering, entry, digest, err))
        return false;
    WORDS_EACH (name, dataset->files) {
        g_autofree char *path = fs_join(dataset->folder, name);
        if (fs_leads_outside(name))
            warn_left_out(gathering, entry, name, "folder");
        else if (!add_file(gathering, group, name, path, err))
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
    LIST_EACH (const char, name, names) {
        g_autofree char *path = fs_join(folder, name);
        bool is_header = g_regex_match_simple("\\.(h|hh|hpp|hxx|inc|def)$", name, 0, 0);
        if ((is_header || text_equal(path, top)) && !text_after(path, own) &&
            !add_file(gathering, BUNDLE_NEIGHBOURS, text_after(path, repo), path, err))
            return false;
    }
    return true;
}

bool gather_program(const Gathering *gathering, const Program *program, GError **err)
{
    const GStrv paths[] = {program->source_files, program->include_dirs};

    if (!add_entry(gathering, program->entry, program->sources, err))
        return false;
    LIST_EACH (const Borrowed, borrowed, program->borrowed) {
        if (borrowed->entry && !add_entry(gathering, borrowed->entry, borrowed->sources, err))
            return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        WORDS_EACH (path, paths[i]) {
            if (!add_neighbour(gathering, program->entry, path, err))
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
    LIST_EACH (Entry, entry, entries) {
        if (!add_entry(gathering, entry, NULL, err))
            return false;
    }
    return entries != NULL;
}

bool gather_providers(const Gathering *gathering, const GPtrArray *deps, GHashTable *seen,
                      GError **err)
{
    LIST_EACH (const Dependency, dependency, deps) {
        const Env *env = dependency->env;
        if (!g_hash_table_add(seen, env->uid))
            continue;

        g_autoptr(Entry) provider = env_provider(gathering->store, env);
        bundle_add_downloads(gathering->bundle, env);
        if ((provider && !add_provider(gathering, provider, err)) ||
            !gather_providers(gathering, env->deps, seen, err))
            return false;
    }
    return true;
}

/* Of a list of names, or of {name: SHA-256}. */
static char *names_briefly(const cJSON *files)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    JSON_EACH (file, files)
        g_ptr_array_add(names, file->string ? file->string : file->valuestring);
    return texts_briefly(names);
}

static void tell_of_withheld(const Bundle *bundle)
{
    g_autofree char *untracked = names_briefly(bundle_group(bundle, BUNDLE_UNTRACKED));

    JSON_EACH (group, bundle->withheld) {
        g_autofree char *list = names_briefly(group);
        if (strchr(group->string, ':'))
            notice("The record leaves out what looks private in %s: %s", group->string, list);
        else if (text_equal(group->string, BUNDLE_INCLUDED))
            notice("The record leaves out what looks private: %s. --include=FILE keeps one.", list);
    }
    if (*untracked)
        notice("The record leaves out uncommitted files that are no sources: %s. --include=FILE "
               "keeps one.",
               untracked);
}

bool gather_outside_files(Gathering *gathering, const GPtrArray *variants, const Program *program,
                          GError **err)
{
    if (!gather_inputs(gathering, variants, program, err) ||
        !revisions_gather(gathering, program ? program->entry : NULL, err))
        return false;
    if (!gathering->quiet)
        tell_of_withheld(gathering->bundle);
    return true;
}

static bool add_candidates(const Gathering *gathering, const cJSON *wanted, bool consent,
                           GError **err)
{
    g_autoptr(GPtrArray) possible = providers_possible(gathering->store, wanted, consent);

    LIST_EACH (Entry, entry, possible) {
        if (has_entry(gathering, entry))
            continue;

        g_autoptr(Provider) provider = provider_read(entry_meta(entry, NULL));
        if (!add_provider(gathering, entry, err) ||
            (has_entry(gathering, entry) &&
             !add_candidates(gathering, provider->deps, consent, err)))
            return false;
    }
    return true;
}

/* A choice that is missing or ambiguous is left for the session to explain. */
static bool add_dataset_of(const Gathering *gathering, const Variant *variant,
                           const ProgramCommand *command, bool consent, GError **err)
{
    if (variant->cmd_key && !strchr(variant->cmd_key, '{') &&
        !text_equal(variant->cmd_key, command->name))
        return true;

    g_autofree char *name =
        variant->dataset_uoa ? variant_fill(variant, variant->dataset_uoa, false, 0, NULL) : NULL;
    g_autoptr(Dataset) dataset =
        *command->dataset_tags || name
            ? dataset_choose(gathering->store, AS_WORDS(command->dataset_tags), name, NULL, NULL)
            : NULL;
    return !dataset ||
           ((!json_first(dataset->properties) || entry_check_trust(dataset->entry, consent, err)) &&
            gather_dataset(gathering, dataset, err));
}

static bool add_possible(const Gathering *gathering, const Program *program,
                         const GPtrArray *variants, bool consent, GError **err)
{
    if (!gather_program(gathering, program, err) ||
        !add_candidates(gathering, program->compile_deps, consent, err) ||
        !add_candidates(gathering, program->run_deps, consent, err))
        return false;
    gathering->bundle->references = reference_digests(program->entry);
    LIST_EACH (const ProgramCommand, command, program->commands) {
        if (!add_candidates(gathering, command->run_deps, consent, err))
            return false;
        LIST_EACH (const Variant, variant, variants) {
            if (!add_dataset_of(gathering, variant, command, consent, err))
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
    g_autoptr(Entry) entry =
        variants && plan->program ? store_find_in(store, "program", plan->program, err) : NULL;
    g_autoptr(Program) program = entry && entry_check_trust(entry, consent, err)
                                     ? program_load(g_steal_pointer(&entry), err)
                                     : NULL;
    g_autoptr(HashCache) hashes = hash_cache_new();
    Gathering gathering = {bundle, plan, store, .hashes = hashes};

    if (!variants ||
        (plan->program && !(program && add_possible(&gathering, program, variants, consent, err))))
        return NULL;
    return gather_outside_files(&gathering, variants, program, err) ? g_steal_pointer(&bundle)
                                                                    : NULL;
}
