/* ckx-chrome, which keeps yajl and zlib out of ckx's start. */
#include "base/helper.h"
#include "base/text.h"
#include "import/chrome/files.h"
#include "import/chrome/reader/convert.h"

static cJSON *serve(const char *action, const cJSON *json, GError **err)
{
    g_autoptr(ChromeRequest) request = chrome_request_read(json);

    if (text_equal(action, "convert") && request->path && request->into)
        return convert_traces(request->path, request->into, err) ? cJSON_CreateObject() : NULL;
    error_set(err, CKX_USAGE, "ckx-chrome has no action \"%s\"", action);
    return NULL;
}

int main(int argc, char **argv)
{
    return helper_serve(argc, argv, serve);
}
