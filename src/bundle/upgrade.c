#include "bundle/upgrade.h"

#include <string.h>

#include "base/fs_tree.h"
#include "base/hash.h"
#include "base/text.h"
#include "bundle/commands.h"
#include "store/utf16.h"

/* Before there were bundles, a record only had the hashes of the words that were files. */
static void add_named_by_variant(Bundle *bundle, const VariantDescription *variant)
{
    const cJSON *files = variant->files;
    g_auto(GStrv) words = text_split(json_text(variant->choices, "cmd"), " \t");

    JSON_EACH (file, *words && cJSON_IsObject(files) ? files : NULL) {
        bool on_path = text_equal(file->string, words[0]) && !strchr(words[0], '/');
        if (!on_path && !is_ambient_path(file->string))
            json_set_copy(bundle_make_group(bundle, BUNDLE_NAMED), file->string, file);
    }
}

/* It gets a new content, so that what the user is shown for consent is what will run. */
static bool convert_if_utf16(Bundle *bundle, cJSON *file, GError **err)
{
    g_autofree char *kept = bundle_sound_content(bundle, file->valuestring);

    if (!kept || !utf16_is_json(kept))
        return true;

    g_autofree char *copy =
        bundle_scratch(bundle, err) ? fs_join(bundle->scratch, file->valuestring) : NULL;
    char *sum = copy && fs_remove_tree(copy, err) && fs_copy_file(kept, copy, err) &&
                        utf16_convert(copy, err)
                    ? hash_file(copy, err)
                    : NULL;
    if (sum)
        g_hash_table_replace(bundle->paths, sum, g_steal_pointer(&copy));
    return sum && cJSON_SetValuestring(file, sum);
}

bool bundle_upgrade(Bundle *bundle, const RecordingHeader *header, GError **err)
{
    LIST_EACH (const VariantDescription, variant,
               header && !header->bundle ? header->variants : NULL)
        add_named_by_variant(bundle, variant);
    /* They list no executables, but their kept files have the bit. */
    bundle->modes_unlisted = !json_first(bundle->uids) && !json_first(bundle->executable);
    JSON_EACH (group, bundle->files) {
        JSON_EACH (file, group) {
            if (text_after(file->string, ".cm/") && !convert_if_utf16(bundle, file, err))
                return false;
        }
    }
    return true;
}
