#include "base/helper.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/interrupt.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/memory.h"
#include "base/notice.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/tool.h"

/* Linux refuses an argument of 128 KiB. */
#define PIECE_BYTES 65536

/* A helper cannot speak for itself if its libraries do not fit, or if the kernel kills it. */
static void suggest_memory(GError **err)
{
    if (err && !interrupt_signal() &&
        (g_str_has_suffix((*err)->message, "signal " G_STRINGIFY(SIGKILL)) || memory_is_limited()))
        error_append(err, "; it probably ran " MEMORY_MESSAGE);
}

static cJSON *ask(const char *program, const char *action, const cJSON *request, GError **err)
{
    g_autofree char *path = path_of_helper(program), *text = json_print(request, JSON_COMPACT);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    g_strv_builder_add_many(builder, path, action, NULL);
    for (size_t start = 0, length = strlen(text); start < length; start += PIECE_BYTES) {
        g_autofree char *piece = g_strndup(text + start, MIN(length - start, PIECE_BYTES));
        g_strv_builder_add(builder, piece);
    }

    g_auto(GStrv) argv = g_strv_builder_end(builder);
    Tool helper = {.argv = AS_WORDS(argv),
                   .if_absent = path,
                   .if_failed = path,
                   .keeps_stdin = true,
                   .keeps_stderr = true};
    g_autofree char *output = tool_output(&helper, err);
    if (!output) {
        suggest_memory(err);
        return NULL;
    }

    g_autoptr(cJSON) answer = json_parse(output, strlen(output), path, err);
    if (!json_get(answer, "error"))
        return g_steal_pointer(&answer);
    error_set(err, json_int(answer, "return", CKX_FAILED), "%s", json_text(answer, "error"));
    return NULL;
}

void *helper_call(const char *program, const char *action, const StructType *request_type,
                  const void *request, const StructType *answer_type, GError **err)
{
    g_autoptr(cJSON) json = struct_json(request_type, request);

    json_set_bool(json, "quiet", notice_is_quiet());
    json_set_bool(json, "unattended", !can_ask());

    g_autoptr(cJSON) answer = ask(program, action, json, err);
    return answer ? struct_read(answer_type, answer) : NULL;
}

int helper_serve(int argc, char **argv, HelperService *service)
{
    if (argc < 3) {
        fprintf(stderr, "%s is a part of ckx; see `ckx help`\n", argc ? argv[0] : "this");
        return CKX_USAGE;
    }
    memory_on_exhaustion("{\"return\": 1, \"error\": \"" MEMORY_MESSAGE "\"}\n", NULL, CKX_OK);
    /* Work stops, and its drafts are removed, however ckx ends. */
    interrupt_catch();
    signal(SIGXFSZ, SIG_IGN);

    g_autoptr(GError) error = NULL;
    g_autofree char *text = g_strjoinv("", argv + 2);
    g_autoptr(cJSON) request = json_parse(text, strlen(text), "the command line", &error);
    notice_set_quiet(json_yes(request, "quiet"));
    if (json_yes(request, "unattended"))
        notice_forbid_questions();

    g_autoptr(cJSON) result = request ? service(argv[1], request, &error) : NULL;
    if (!result) {
        g_autofree char *message = g_utf8_make_valid(error->message, -1);
        result = cJSON_CreateObject();
        json_set_text(result, "error", message);
    }
    json_set_number(result, "return", error ? error_code(error) : CKX_OK);

    g_autofree char *answer = json_print(result, JSON_COMPACT);
    return puts(answer) < 0;
}
