#include <locale.h>

#include "archive/export.h"
#include "archive/import.h"
#include "archive/request.h"
#include "base/helper.h"
#include "base/text.h"

static const struct {
    const char *name;
    ShareAction *run;
} actions[] = {{"zip", share_zip}, {"unzip", share_unzip}, {"add_zip", share_add_zip}};

static bool serve(const char *action, const cJSON *request, cJSON *result, GError **err)
{
    g_autoptr(Store) store = store_open();

    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        if (text_equal(action, actions[i].name))
            return actions[i].run(store, request, result, err);
    }
    return fail_usage(err, "ckx-archive has no action \"%s\"", action);
}

int main(int argc, char **argv)
{
    /* In any other locale libarchive garbles names that are not ASCII. */
    setlocale(LC_CTYPE, "C.UTF-8");
    return helper_serve(argc, argv, serve);
}
