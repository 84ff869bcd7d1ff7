#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/interrupt.h"
#include "base/notice.h"
#include "base/text.h"
#include "share/request.h"

static const struct {
    const char *name;
    ShareAction *run;
} actions[] = {{"zip", share_zip}, {"unzip", share_unzip}, {"add_zip", share_add_zip}};

static bool serve(const char *action, const char *text, cJSON *result, GError **err)
{
    g_autoptr(cJSON) request = json_parse(text, strlen(text), "the command line", err);
    g_autoptr(Store) store = store_open();

    if (!request)
        return false;
    notice_set_quiet(json_yes(request, "quiet"));
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        if (text_equal(action, actions[i].name))
            return actions[i].run(store, request, result, err);
    }
    return fail_usage(err, "ckx-share has no action \"%s\"", action);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("ckx-share is a part of ckx; see `ckx help zip`\n", stderr);
        return CKX_USAGE;
    }
    /* In any other locale libarchive garbles names that are not ASCII. */
    setlocale(LC_CTYPE, "C.UTF-8");
    /* Work stops, and its drafts are removed, however ckx ends. */
    interrupt_catch();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    signal(SIGXFSZ, SIG_IGN);

    g_autoptr(cJSON) result = cJSON_CreateObject();
    g_autoptr(GError) error = NULL;
    if (!serve(argv[1], argv[2], result, &error)) {
        g_autofree char *message = g_utf8_make_valid(error->message, -1);
        json_set_text(result, "error", message);
    }
    json_set_number(result, "return", error ? error_code(error) : CKX_OK);

    g_autofree char *answer = json_print(result, JSON_COMPACT);
    return puts(answer) < 0;
}
