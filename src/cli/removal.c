#include "cli/removal.h"

#include "base/fs_draft.h"
#include "base/paths.h"
#include "base/text.h"
#include "record/experiment.h"
#include "store/move.h"
#include "target/control.h"
#include "target/dispatch.h"

static bool is_repo(const Entry *entry)
{
    return text_equal(entry->module, "repo");
}

/* A repo that was registered in place is a link, and only that goes. */
static bool keeps_its_files(const Entry *entry)
{
    g_autofree char *repos = path_in_home("repos"), *slot = fs_join(repos, entry->name);
    return is_repo(entry) && g_file_test(slot, G_FILE_TEST_IS_SYMLINK);
}

/* The entries that would be deleted with this one, itself included unless it is a repo. */
static GPtrArray *contents_of(const Entry *entry)
{
    GPtrArray *inside = is_repo(entry) && !keeps_its_files(entry)
                            ? store_list(entry->store, &(Cid){.repo = entry->name}, NULL)
                            : NULL;

    inside = inside ? inside : g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);
    if (!is_repo(entry))
        g_ptr_array_add(inside, entry_new(entry->store, entry->repo, entry->module, entry->name));
    return inside;
}

static bool check_idle(const Entry *entry, GError **err)
{
    g_autoptr(GPtrArray) contents = contents_of(entry);

    LIST_EACH (Entry, inner, contents) {
        if (!experiment_check_idle(inner, err) || !control_check_idle(inner, err))
            return false;
    }
    return true;
}

/* Returns the entry's line in the question, and adds its work's folders to the lists. */
static char *describe(const Entry *entry, GPtrArray *recordings, GPtrArray *dispatches)
{
    g_autofree char *cid = entry_cid(entry);

    if (keeps_its_files(entry))
        return g_strdup_printf("%s (its files stay in %s)", cid, entry->path);

    g_autoptr(GPtrArray) contents = contents_of(entry);
    g_autofree char *size = g_format_size_full(fs_tree_bytes(entry->path), G_FORMAT_SIZE_IEC_UNITS);
    GString *line = g_string_append(g_string_new(cid), " (");
    guint count = 0, points = 0;
    LIST_EACH (Entry, inner, contents) {
        GPtrArray *dirs = experiment_recordings(inner);
        g_autoptr(GPtrArray) from_ck = dirs->len ? NULL : experiment_points(inner);
        count += dirs->len;
        points += from_ck ? from_ck->len : 0;
        g_ptr_array_extend_and_steal(recordings, dirs);
        g_ptr_array_extend_and_steal(dispatches, dispatch_dirs(inner));
    }
    if (is_repo(entry))
        g_string_append_printf(line, "%u %s, ", contents->len,
                               contents->len == 1 ? "entry" : "entries");
    if (count)
        g_string_append_printf(line, "%u recording%s, ", count, text_plural(count));
    if (points)
        g_string_append_printf(line, "%u CK point%s, ", points, text_plural(points));
    g_string_append_printf(line, "%s)", size);
    return g_string_free(line, false);
}

static void drop_repeats(GPtrArray *entries)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < entries->len;) {
        if (g_hash_table_add(seen, entry_cid(entries->pdata[i])))
            i++;
        else
            g_ptr_array_remove_index(entries, i);
    }
}

bool ask_and_remove(Invocation *call, GPtrArray *doomed, cJSON *removed, GError **err)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free),
                         recordings = g_ptr_array_new_with_free_func(g_free),
                         dispatches = g_ptr_array_new_with_free_func(g_free);

    drop_repeats(doomed);
    LIST_EACH (const Entry, entry, doomed) {
        if ((is_repo(entry) ? !repo_check_removable(entry->repo, err)
                            : !repo_ready_for_writing(entry->repo, err)) ||
            !check_idle(entry, err))
            return false;
        g_ptr_array_add(lines, describe(entry, recordings, dispatches));
    }
    /* A recording may begin while the question waits, so that is looked for again. */
    if (!confirm_removal(call, lines, err) || !entries_remove(doomed, check_idle, err))
        return false;
    LIST_EACH (const char, dir, recordings)
        recording_forget_work(dir);
    LIST_EACH (const char, dir, dispatches)
        fs_discard(dir, NULL);
    for (guint i = 0; i < doomed->len; i++) {
        g_autofree char *cid = entry_cid(doomed->pdata[i]);
        json_push_text(removed, cid);
        say(call, "Removed %s", (char *)lines->pdata[i]);
    }
    return true;
}
