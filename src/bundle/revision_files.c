#include "bundle/revision_files.h"

#include <math.h>

#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/notice.h"
#include "base/words.h"
#include "store/git_tree.h"

/* Of files before compression, each content counted once. */
#define MAX_KEPT_MIB 32
/* Among the pieces, for a target: a pack of the committed files that look private. */
#define WITHHELD_PACK "withheld"

/* {path in the project: the copy that was given} */
static cJSON *bound_private_files(const Bundle *bundle)
{
    cJSON *bound = cJSON_CreateObject();

    JSON_EACH (path, json_get(bundle->withheld, BUNDLE_COMMITTED)) {
        if (cJSON_IsString(path))
            json_set_copy(bound, path->valuestring, json_get(bundle->bindings, path->valuestring));
    }
    return bound;
}

RevisionAnswer *revisions_locate(const Revisions *revisions, const Bundle *bundle, const char *dir,
                                 const char *unpack_to, GError **err)
{
    g_autoptr(GPtrArray) projects = g_ptr_array_new(),
                         pieces = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *near = git_tree_top(bundle ? "." : dir),
                    *far = git_tree_top(bundle ? bundle->directory : "."), *withheld = NULL;
    const char *clone = bundle ? json_text(bundle->bindings, BUNDLE_REVISIONS) : NULL;
    g_autofree char *bound = clone ? git_tree_top(clone) : NULL;
    g_autoptr(cJSON) supplied = bundle ? bound_private_files(bundle) : NULL;

    if (clone && !bound && !json_get(bundle_group(bundle, BUNDLE_INCLUDED), BUNDLE_REVISIONS)) {
        error_set(err, CKX_USAGE, "--bind=%s: %s is not in a git project", BUNDLE_REVISIONS, clone);
        return NULL;
    }
    if (bound)
        g_ptr_array_add(projects, bound);
    if (near)
        g_ptr_array_add(projects, near);
    if (far && !text_equal(far, near))
        g_ptr_array_add(projects, far);
    JSON_EACH (piece, bundle ? bundle_group(bundle, BUNDLE_REVISIONS) : NULL) {
        char *path = bundle_content(bundle, piece->valuestring);
        if (text_equal(piece->string, WITHHELD_PACK)) {
            withheld = path;
        } else if (path) {
            g_ptr_array_add(pieces, path);
        } else {
            g_ptr_array_set_size(pieces, 0);
            break;
        }
    }

    RevisionRequest request = {.levels = revisions->levels,
                               .untracked = revisions->untracked,
                               .projects = projects,
                               .pieces = pieces->len ? pieces : NULL,
                               .withheld = withheld,
                               .supplied = supplied,
                               .unpack_to = unpack_to};
    return git_ask_revisions("locate", &request, err);
}

static bool add_piece(Bundle *bundle, const char *name, const char *path, GError **err)
{
    g_autofree char *sum = hash_file(path, err);

    if (sum)
        bundle_add_file(bundle, BUNDLE_REVISIONS, name, path, sum);
    return sum != NULL;
}

/* Small enough for whatever reads a piece whole. */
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

char *revisions_name_from_caller(const Revisions *revisions, const char *path)
{
    g_auto(GStrv) folders = text_split(revisions->folder, "/");
    GString *name = g_string_new(NULL);

    WORDS_EACH (folder, folders) {
        const char *rest = name->len ? NULL : text_after(path, folder);
        if (rest && *rest == '/')
            path = rest + 1;
        else
            g_string_append(name, "../");
    }
    return g_string_free(g_string_append(name, path), false);
}

static bool is_included(const Bundle *bundle, const Revisions *revisions, const char *path)
{
    g_autofree char *name = revisions_name_from_caller(revisions, path);
    return json_get(bundle_group(bundle, BUNDLE_INCLUDED), name) != NULL;
}

static void name_untracked(Bundle *bundle, const Revisions *revisions)
{
    const cJSON *files = revisions->untracked;

    JSON_EACH (file, cJSON_IsObject(files) ? files : NULL) {
        g_autofree char *name = revisions_name_from_caller(revisions, file->string);
        if (file->valuestring && !is_included(bundle, revisions, file->string))
            bundle_add_file(bundle, BUNDLE_UNTRACKED, name, NULL, file->valuestring);
    }
}

/* `pack` has them, if it is there. */
static bool withhold_committed(Bundle *bundle, const Revisions *revisions, const GPtrArray *paths,
                               const char *pack, GError **err)
{
    g_autoptr(GPtrArray) left_out = g_ptr_array_new();

    LIST_EACH (char, path, paths) {
        if (is_included(bundle, revisions, path))
            continue;
        g_ptr_array_add(left_out, path);
        bundle_withhold(bundle, BUNDLE_COMMITTED, path);
    }

    g_autofree char *list = texts_briefly(left_out);
    if (*list)
        notice("The record leaves out what looks private in the revisions: %s. --include=FILE "
               "keeps one.",
               list);
    if (!fs_exists(pack))
        return true;
    bundle_withhold(bundle, BUNDLE_REVISIONS, WITHHELD_PACK);
    return add_piece(bundle, WITHHELD_PACK, pack, err);
}

static bool add_revisions(const Gathering *gathering, const Entry *program, GError **err)
{
    Bundle *bundle = gathering->bundle;
    const double limit = MAX_KEPT_MIB << 20;
    bool for_record = gathering->located != NULL;
    g_autoptr(Revisions) revisions = revisions_read(gathering->plan->revisions);
    g_autoptr(RevisionAnswer) found =
        for_record ? NULL
                   : revisions_locate(revisions, NULL, program ? program->path : bundle->directory,
                                      NULL, err);
    const RevisionAnswer *located = for_record ? gathering->located : found;

    if (!located || !bundle_scratch(bundle, err))
        return false;
    if (!gathering->plan->program)
        name_untracked(bundle, revisions);

    g_autofree char *pack = fs_join(bundle->scratch, "pack"),
                    *withheld = fs_join(bundle->scratch, WITHHELD_PACK);
    RevisionRequest request = {.levels = revisions->levels,
                               .untracked = revisions->untracked,
                               .objects = located->objects,
                               .limit = for_record ? limit : INFINITY,
                               .to = pack,
                               .withheld_to = for_record ? NULL : withheld};
    g_autoptr(RevisionAnswer) answer = git_ask_revisions("pack", &request, err);
    if (!answer || !withhold_committed(bundle, revisions, answer->withheld, withheld, err))
        return false;
    if ((double)answer->bytes <= limit)
        return add_in_pieces(bundle, pack, err);
    notice("The revisions have over %d MiB of files, so the record only names their commits; a "
           "replay will need a clone of the project.",
           MAX_KEPT_MIB);
    return for_record || add_piece(bundle, "pack", pack, err);
}

static void note_commit(Bundle *bundle, const Entry *program)
{
    g_autofree char *dir = fs_real_path(program ? program->path : bundle->directory);
    g_autofree char *top = dir && !(program && program->repo->built_in) ? git_tree_top(dir) : NULL;
    g_autoptr(GError) failure = NULL;

    if (!top)
        return;

    const char *inside = text_after(dir, top);
    g_autoptr(ProjectState) state =
        git_describe(top, program && *inside ? inside + 1 : NULL, &failure);
    g_autoptr(cJSON) described = project_state_json(state);
    bundle->git = git_state_read(described);
    if (failure)
        bundle->git->unknown = g_strdup(failure->message);
}

bool revisions_gather(const Gathering *gathering, const Entry *program, GError **err)
{
    note_commit(gathering->bundle, program);
    return !gathering->plan->revisions || add_revisions(gathering, program, err);
}
