#include <locale.h>

#include "archive/export.h"
#include "archive/import.h"
#include "base/helper.h"
#include "base/text.h"

static cJSON *serve(const char *action, const cJSON *json, GError **err)
{
    g_autoptr(Store) store = store_open();
    g_autoptr(ArchiveRequest) request = archive_request_read(json);
    g_autoptr(ZipResult) zipped = zip_result_new();
    g_autoptr(UnzipResult) unzipped = unzip_result_new();

    if (!request->archive)
        request->archive = "";
    if (text_equal(action, "zip"))
        return archive_zip(store, request, zipped, err) ? zip_result_json(zipped) : NULL;
    if (text_equal(action, "unzip"))
        return archive_unzip(store, request, unzipped, err) ? unzip_result_json(unzipped) : NULL;
    if (text_equal(action, "add_zip"))
        return archive_add_repo(store, request, unzipped, err) ? unzip_result_json(unzipped) : NULL;
    error_set(err, CKX_USAGE, "ckx-archive has no action \"%s\"", action);
    return NULL;
}

int main(int argc, char **argv)
{
    /* In any other locale libarchive garbles names that are not ASCII. */
    setlocale(LC_CTYPE, "C.UTF-8");
    return helper_serve(argc, argv, serve);
}
