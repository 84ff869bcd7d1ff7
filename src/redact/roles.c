#include "redact/roles.h"

#include <string.h>

#include "base/text.h"
#include "record/inputs_files.h"
#include "record/recording.h"

static FileRole role_in_experiment(const char *path)
{
    if (text_after(path, SOURCES_DIR "/"))
        return FILE_KEPT;
    if (text_after(path, RECORDINGS_DIR "/")) {
        const char *name = strrchr(path, '/') + 1;
        return text_equal(name, HEADER_FILE) || is_inputs_file(name) ? FILE_HEADER
               : text_equal(name, OUTCOME_FILE)                      ? FILE_OUTCOME
               : text_after(name, JOURNAL_FILE)                      ? FILE_JOURNAL
                                                                     : FILE_RECORD;
    }
    if (text_after(path, "ckp-"))
        return strstr(path, ".traces/") ? FILE_TRACE : FILE_RECORD;
    return text_after(path, ".cm/") || g_strv_contains(WORDS("pipeline.json", "desc.json"), path)
               ? FILE_RECORD
               : FILE_OF_USER;
}

FileRole file_role(const char *path)
{
    const char *entry = strchr(path, '/'), *inner = entry ? strchr(entry + 1, '/') : NULL;

    if (text_equal(path, ".ckr.json") || text_after(path, ".cm/") || text_after(entry, "/.cm/"))
        return FILE_RECORD;
    if (!inner++)
        return FILE_OF_USER;
    if (text_after(path, "experiment/"))
        return role_in_experiment(inner);
    if (text_after(path, "env/") && (text_after(inner, ".cm/") || text_equal(inner, "env.sh")))
        return FILE_RECORD;
    if (g_strv_contains(WORDS(".cm/meta.json", ".cm/data.json"), inner))
        return FILE_DESCRIPTION;
    return text_after(inner, ".cm/") ? FILE_RECORD : FILE_OF_USER;
}
