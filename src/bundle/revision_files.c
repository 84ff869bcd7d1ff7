#include "bundle/revision_files.h"

#include <math.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/helper.h"
#include "base/listing.h"
#include "base/notice.h"
#include "base/text.h"
#include "bundle/revision_levels.h"
#include "bundle/revisions.h"
#include "store/git_tree.h"

/* Of files before compression, each content counted once. */
#define MAX_KEPT_MIB 32
/* Among the pieces, for a target: a pack of the committed files that look private. */
#define WITHHELD_PACK "withheld"

static void add_project(cJSON *projects, const char *dir)
{
    g_autofree char *top = git_tree_top(dir);

    if (top)
        json_push_unique(projects, top);
}

static void add_levels(cJSON *request, const cJSON *document)
{
    for (const char *const *key = WORDS("levels", "untracked"); *key; key++)
        json_set_copy(request, *key, json_at(document, "revisions", *key, NULL));
}

cJSON *revisions_locate(const cJSON *document, const Bundle *bundle, const char *dir,
                        const char *unpack_to, GError **err)
{
    g_autoptr(cJSON) request = cJSON_CreateObject();
    cJSON *projects = json_list_in(request, "projects");

    add_levels(request, document);
    json_set_text(request, "unpack_to", unpack_to);
    json_set_bool(request, "quiet", true);
    JSON_EACH (piece, bundle ? bundle_group(bundle, BUNDLE_REVISIONS) : NULL) {
        g_autofree char *path = bundle_content(bundle, piece->valuestring);
        if (text_equal(piece->string, WITHHELD_PACK)) {
            json_set_text(request, "withheld", path);
            continue;
        }
        if (!path) {
            json_remove(request, "pieces");
            break;
        }
        json_push_text(json_list_in(request, "pieces"), path);
    }
    add_project(projects, bundle ? "." : dir);
    add_project(projects, bundle ? bundle->directory : ".");
    return helper_ask(GIT_HELPER, "locate", request, err);
}

static bool add_piece(Bundle *bundle, const char *name, const char *path, GError **err)
{
    g_autofree char *sum = hash_file(path, err);

    if (sum)
        bundle_add_file(bundle, BUNDLE_REVISIONS, name, path, sum);
    return sum != NULL;
}

/* A record keeps no single file past a smaller limit. */
static bool add_in_pieces(Bundle *bundle, const char *pack, GError **err)
{
    size_t length = 0, most = BUNDLE_MAX_KEPT_BYTES;
    g_autofree char *bytes = fs_read(pack, G_MAXINT, &length, err);

    for (size_t start = 0; bytes && start < length; start += most) {
        g_autofree char *name = g_strdup_printf("pack.%zu", start / most);
        g_autofree char *path = fs_join(bundle->scratch, name);
        if (!fs_write(path, bytes + start, MIN(most, length - start), FS_DERIVED, err) ||
            !add_piece(bundle, name, path, err))
            return false;
    }
    return bytes != NULL;
}

char *revisions_name_from_caller(const cJSON *document, const char *path)
{
    g_auto(GStrv) folders = text_split(json_text(json_get(document, "revisions"), "folder"), "/");
    GString *name = g_string_new(NULL);

    for (char **folder = folders; *folder; folder++) {
        const char *rest = name->len ? NULL : text_after(path, *folder);
        if (rest && *rest == '/')
            path = rest + 1;
        else
            g_string_append(name, "../");
    }
    return g_string_free(g_string_append(name, path), false);
}

static bool is_included(const Bundle *bundle, const char *path)
{
    g_autofree char *name = revisions_name_from_caller(bundle->plan, path);
    return json_get(bundle_group(bundle, BUNDLE_INCLUDED), name) != NULL;
}

static void name_untracked(Bundle *bundle)
{
    const cJSON *document = bundle->plan;
    const cJSON *files = json_at(document, "revisions", "untracked", NULL);

    JSON_EACH (file, cJSON_IsObject(files) ? files : NULL) {
        g_autofree char *name = revisions_name_from_caller(document, file->string);
        if (file->valuestring && !is_included(bundle, file->string))
            bundle_add_file(bundle, BUNDLE_UNTRACKED, name, NULL, file->valuestring);
    }
}

/* `pack` has them, if it is there. */
static bool withhold_committed(Bundle *bundle, const cJSON *paths, const char *pack, GError **err)
{
    g_autoptr(cJSON) left_out = cJSON_CreateArray();

    JSON_EACH (path, paths) {
        if (is_included(bundle, path->valuestring))
            continue;
        json_push_text(left_out, path->valuestring);
        bundle_withhold(bundle, BUNDLE_COMMITTED, path->valuestring);
    }

    g_autofree char *list = list_briefly(left_out);
    if (*list)
        notice("The record leaves out what looks private in the revisions: %s. --include=FILE "
               "keeps one.",
               list);
    if (!fs_exists(pack))
        return true;
    bundle_withhold(bundle, BUNDLE_REVISIONS, WITHHELD_PACK);
    return add_piece(bundle, WITHHELD_PACK, pack, err);
}

static bool add_revisions(Bundle *bundle, const cJSON *objects, GError **err)
{
    const cJSON *document = bundle->plan;
    const double limit = MAX_KEPT_MIB << 20;
    g_autoptr(cJSON) request = objects
                                   ? json_copy(objects)
                                   : revisions_locate(document, NULL, bundle->directory, NULL, err);

    if (!request || !bundle_scratch(bundle, err))
        return false;

    g_autofree char *pack = fs_join(bundle->scratch, "pack"),
                    *withheld = fs_join(bundle->scratch, WITHHELD_PACK);
    json_remove(request, "included");
    add_levels(request, document);
    json_set_number(request, "limit", objects ? limit : INFINITY);
    json_set_text(request, "to", pack);
    json_set_text(request, "withheld_to", objects ? NULL : withheld);
    name_untracked(bundle);

    g_autoptr(cJSON) answer = helper_ask(GIT_HELPER, "pack", request, err);
    if (!answer || !withhold_committed(bundle, json_get(answer, "withheld"), withheld, err))
        return false;
    if (json_number(answer, "bytes") <= limit)
        return add_in_pieces(bundle, pack, err);
    notice("The revisions have over %d MiB of files, so the record only names their commits; a "
           "replay will need a clone of the project.",
           MAX_KEPT_MIB);
    return objects || add_piece(bundle, "pack", pack, err);
}

static void note_commit(Bundle *bundle, const Entry *program)
{
    g_autofree char *dir = fs_real_path(program ? program->path : bundle->directory);
    g_autofree char *top = dir && !(program && program->repo->built_in) ? git_tree_top(dir) : NULL;
    g_autoptr(cJSON) request = cJSON_CreateObject();
    g_autoptr(GError) failure = NULL;

    if (!top)
        return;

    const char *inside = text_after(dir, top);
    json_set_text(request, "project", top);
    json_set_text(request, "folder", program && *inside ? inside + 1 : NULL);

    bundle->git = helper_ask(GIT_HELPER, "describe", request, &failure);
    if (failure)
        json_set_text(bundle->git = cJSON_CreateObject(), "unknown", failure->message);
}

bool revisions_gather(Bundle *bundle, const cJSON *objects, const Entry *program, GError **err)
{
    note_commit(bundle, program);
    return !plan_has_revisions(bundle->plan) || add_revisions(bundle, objects, err);
}
