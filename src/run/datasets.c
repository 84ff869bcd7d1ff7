#include "run/datasets.h"

#include <string.h>
#include <unistd.h>

#include "base/fs_tree.h"
#include "base/words.h"

/* What is past this is linked: new files still stay out of the repo. */
#define MAX_COPIED_BYTES ((off_t)256 << 20)

/* Within the session's folder; NULL if files outside the entry make it be used in place. */
static char *copy_name(const Dataset *dataset)
{
    WORDS_EACH (name, dataset->files) {
        if (fs_leads_outside(name))
            return NULL;
    }
    return dataset->dataset_path ? NULL
                                 : g_strconcat("datasets/", entry_uid(dataset->entry), "/", NULL);
}

bool workload_take_dataset(const Session *session, Workload *workload, GError **err)
{
    const char *line = workload->run_time->run_cmd_main ? workload->run_time->run_cmd_main : "";
    GStrv tags = workload->command->dataset_tags;
    g_autofree char *uoa = workload_fill(workload, workload->variant->dataset_uoa),
                    *file = workload_fill(workload, workload->variant->dataset_file);

    if (!*tags && !uoa && !file)
        return true;
    if (!*tags && !(uoa && (strstr(line, "$#dataset_") || strstr(line, "CK_DATASET_"))))
        return fail_usage(
            err, "the command %s of program:%s has no \"dataset_tags\", so it takes no dataset",
            workload->command->name, session->program->entry->name);

    const Dataset *dataset = workload->dataset =
        dataset_choose(session->store, AS_WORDS(tags), uoa, file, err);
    /* Only its properties can put commands into the line. */
    if (!dataset ||
        (json_first(dataset->properties) && !session_may_run(session, dataset->entry, err)))
        return false;

    g_autofree char *absence = dataset_absence(dataset);
    if (absence)
        workload_block(workload, ROW_UNAVAILABLE, absence);

    g_autofree char *name = copy_name(dataset);
    g_autofree char *folder = name ? fs_join(session->work_dir, name) : g_strdup(dataset->folder);
    workload_setenv(workload, "CK_DATASET_PATH", folder);
    workload_setenv(workload, "CK_DATASET_FILENAME", dataset->chosen ? dataset->chosen : "");
    return true;
}

/* The path is relative, so that an output which quotes it is the same in every experiment. */
char *workload_fill_dataset(const Workload *workload, const char *text)
{
    if (!workload->dataset)
        return g_strdup(text);

    g_autoptr(GString) marked = g_string_new(text);
    g_autofree char *name = copy_name(workload->dataset);
    g_autofree char *path =
        g_strconcat(text_equal(program_way_to_entry(workload->program), "./") ? "" : "../",
                    "../../", name, NULL);
    if (name)
        g_string_replace(marked, "$#dataset_path#$", path, 0);
    return dataset_substitute(workload->dataset, marked->str);
}

static bool is_bookkeeping(const char *relative)
{
    return g_strv_contains(WORDS(".cm", ".git"), relative);
}

static bool copy_or_link(const char *from, const char *to, off_t *room, GError **err)
{
    g_autofree char *dir = g_path_get_dirname(to);
    off_t size = fs_size(from);

    if (!fs_make_dirs(dir, err))
        return false;
    if (size > *room)
        return symlink(from, to) == 0 || fail_errno(err, "cannot link %s", to);
    *room -= size;
    return fs_copy_file(from, to, err);
}

static bool copy_dataset(const Session *session, const Dataset *dataset, GError **err)
{
    g_autofree char *name = copy_name(dataset);
    g_autofree char *to = name ? g_canonicalize_filename(name, session->work_dir) : NULL;

    if (!to || fs_exists(to))
        return true;

    g_autofree char *draft = g_strconcat(to, ".part", NULL);
    g_autoptr(GPtrArray) files = fs_list_files(dataset->entry->path, is_bookkeeping, err);
    off_t room = MAX_COPIED_BYTES;
    if (!files || !fs_remove_tree(draft, err) || !fs_make_dirs(draft, err))
        return false;
    LIST_EACH (const char, file, files) {
        g_autofree char *from = fs_join(dataset->entry->path, file), *copy = fs_join(draft, file);
        if (!copy_or_link(from, copy, &room, err))
            return false;
    }
    return fs_rename(draft, to, err);
}

bool copy_datasets(const Session *session, GError **err)
{
    LIST_EACH (const Workload, workload, session->workloads) {
        if (workload->dataset && !workload->blocked &&
            !copy_dataset(session, workload->dataset, err))
            return false;
    }
    return true;
}
