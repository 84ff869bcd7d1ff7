#include "bundle/reference_outputs.h"

#include "base/fields.h"
#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/notice.h"
#include "base/text.h"
#include "store/edit.h"
#include "store/find.h"

static Cid *holder_of(Entry *program, const char *repo)
{
    g_autofree char *name = g_strconcat("program-uid-", entry_uid(program), NULL);
    return cid_new(repo, "program.output", name);
}

/* In search order, so that the local repo's come first. */
static GPtrArray *holders(Entry *program)
{
    g_autoptr(Cid) cid = holder_of(program, NULL);
    return store_list(program->store, cid, NULL);
}

char *reference_find(Entry *program, const char *reference)
{
    g_autoptr(GPtrArray) entries = holders(program);

    LIST_EACH (const Entry, holder, entries) {
        g_autofree char *path = fs_join(holder->path, reference);
        if (fs_is_file(path))
            return g_steal_pointer(&path);
    }
    return NULL;
}

bool reference_keep(Entry *program, const char *reference, const char *output, GError **err)
{
    g_autoptr(Cid) cid = holder_of(program, "local");
    g_autoptr(cJSON) meta = cJSON_CreateObject();

    meta_add_tags(meta, WORDS(program->name));

    g_autoptr(Entry) holder = store_find_or_add(program->store, cid, meta, program->name, err);
    g_autoptr(Scratch) scratch = holder ? scratch_new(holder->path, err) : NULL;
    if (!scratch)
        return false;

    g_autofree char *draft = fs_join(scratch, "output"), *path = fs_join(holder->path, reference);
    g_autofree char *dir = g_path_get_dirname(path);
    notice("Keeping %s as the reference output", path);
    return fs_copy_file(output, draft, err) && fs_make_lasting_dirs(dir, err) &&
           fs_publish(draft, path, err);
}

static bool is_hidden(const char *relative)
{
    return *relative == '.';
}

cJSON *reference_digests(Entry *program)
{
    g_autoptr(GPtrArray) entries = holders(program);
    cJSON *digests = cJSON_CreateObject();

    for (guint i = list_length(entries); i-- > 0;) {
        const char *dir = ((Entry *)entries->pdata[i])->path;
        g_autoptr(GPtrArray) files = fs_list_files(dir, is_hidden, NULL);
        LIST_EACH (const char, name, files) {
            g_autofree char *path = fs_join(dir, name), *sum = hash_file(path, NULL);
            json_set_text(digests, name, sum);
        }
    }
    return digests;
}
