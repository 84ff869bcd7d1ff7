#include "base/helper.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/interrupt.h"
#include "base/notice.h"
#include "base/paths.h"
#include "base/text.h"

cJSON *helper_ask(const char *program, const char *action, const cJSON *request, GError **err)
{
    g_autofree char *path = path_of_helper(program), *output = NULL;
    g_autofree char *text = json_print(request, JSON_COMPACT);
    g_autoptr(GError) failure = NULL;
    int status;

    if (!g_spawn_sync(NULL, (char **)WORDS(path, action, text), NULL, G_SPAWN_CHILD_INHERITS_STDIN,
                      NULL, NULL, &output, NULL, &status, &failure) ||
        !g_spawn_check_wait_status(status, &failure)) {
        error_set(err, CKX_FAILED, "%s: %s", path, failure->message);
        return NULL;
    }

    g_autoptr(cJSON) answer = json_parse(output, strlen(output), path, err);
    if (!json_get(answer, "error")) {
        json_remove(answer, "return");
        return g_steal_pointer(&answer);
    }
    error_set(err, json_int(answer, "return", CKX_FAILED), "%s", json_text(answer, "error"));
    return NULL;
}

int helper_serve(int argc, char **argv, HelperService *service)
{
    if (argc != 3) {
        fprintf(stderr, "%s is a part of ckx; see `ckx help`\n", argc ? argv[0] : "this");
        return CKX_USAGE;
    }
    /* Work stops, and its drafts are removed, however ckx ends. */
    interrupt_catch();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    signal(SIGXFSZ, SIG_IGN);

    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) request = json_parse(argv[2], strlen(argv[2]), "the command line", &error);
    g_autoptr(cJSON) result = cJSON_CreateObject();
    notice_set_quiet(json_yes(request, "quiet"));
    if (text_equal(json_text(request, "out"), "json"))
        notice_forbid_questions();
    if (!request || !service(argv[1], request, result, &error)) {
        g_autofree char *message = g_utf8_make_valid(error->message, -1);
        json_set_text(result, "error", message);
    }
    json_set_number(result, "return", error ? error_code(error) : CKX_OK);

    g_autofree char *answer = json_print(result, JSON_COMPACT);
    return puts(answer) < 0;
}
