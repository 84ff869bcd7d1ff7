#include "git/tracked.h"

#include "base/text.h"
#include "git/library.h"
#include "git/request.h"
#include "redact/roles.h"

bool action_tracked(G_GNUC_UNUSED Store *store, const cJSON *request, cJSON *result, GError **err)
{
    g_autoptr(git_repository) project = repository_open(json_text(request, "project"), err);
    g_autoptr(git_index) index = NULL;
    cJSON *tracked = json_list_in(result, "tracked");
    const char *folder = json_text_or(request, "folder", "");

    if (!project || !library_ok(git_repository_index(&index, project), "read git's index", err))
        return false;
    for (size_t i = 0; i < git_index_entrycount(index); i++) {
        const char *inner = text_after(git_index_get_byindex(index, i)->path, folder);
        if (inner && g_utf8_validate(inner, -1, NULL) && file_role(inner) == FILE_OF_USER)
            json_push_text(tracked, inner);
    }
    return true;
}
