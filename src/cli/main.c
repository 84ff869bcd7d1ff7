/* Picks the command, and turns how it went into output and an exit status. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/fs.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/notice.h"
#include "base/text.h"
#include "cli/ck_options.h"
#include "cli/cmd_targets.h"
#include "cli/commands.h"
#include "cli/complete.h"
#include "cli/empty_names.h"
#include "cli/given_secrets.h"
#include "cli/manual.h"
#include "cli/parse.h"
#include "cli/targets.h"
#include "upkeep/gc.h"

static bool choose_command(Invocation *call, const char *name, GError **err)
{
    name = text_equal(name, "--version")                                   ? "version"
           : !name || text_equal(name, "--help") || text_equal(name, "-h") ? "help"
                                                                           : name;
    call->command = command_named(name);
    return call->command || fail_no_command(name, err);
}

static void prepare_for_exhaustion(const Invocation *call, bool bisects)
{
    static char answer[64];
    /* git must stop, and not take the revision for a bad one. */
    int status = bisects ? 128 : CKX_FAILED;

    g_snprintf(answer, sizeof answer, "{\"return\": %d, \"error\": \"%s\"}\n", status,
               MEMORY_MESSAGE);
    memory_on_exhaustion(call->json ? answer : NULL, "ckx: " MEMORY_MESSAGE "\n", status);
}

/* Adds what the first operand may have meant to an error that says it was not found. */
static void explain_not_found(const Invocation *call, GError **err)
{
    const char *operand = call->operands->len ? call->operands->pdata[0] : NULL;

    if (!operand || !*err || error_code(*err) != CKX_NOT_FOUND)
        return;

    g_autofree char *action =
        g_strdup_printf("%s %.*s", call->command->name, (int)strcspn(operand, ":"), operand);
    if (instead_of_ck_action(action))
        error_append(err, "; in place of CK's `%s`, use %s", action, instead_of_ck_action(action));
    else if (g_str_has_suffix(operand, ".zip") && fs_is_file(operand))
        error_append(err, "; to take in an archive, use `ckx add repo:NAME --zip=FILE`");
    else if (g_str_has_suffix(operand, ".c") && fs_is_file(operand))
        error_append(err, "; to make it a program, use `ckx add program:NAME --source=FILE`");
}

static bool dispatch(Invocation *call, char **arguments, GError **err)
{
    /* These serve the build, the shell and other machines, and are not in the table. */
    if (text_equal(arguments[0], "__complete")) {
        call->json = false;
        print_completions(call->text, arguments + 1);
        return true;
    }
    if (text_equal(arguments[0], "__manual") && g_strv_length(arguments) == 3)
        return write_manual(arguments[1], arguments[2], err);
    if (is_order_from_ckx(arguments))
        return serve_other_ckx(arguments, err);
    if (!choose_command(call, arguments[0], err) ||
        !parse_arguments(call, arguments + (*arguments != NULL), err))
        return false;
    call->json = text_equal(json_text(call->options, "out"), "json");
    call->trust = json_yes(call->options, "trust");
    call->force = json_yes(call->options, "force");
    call->dry_run = json_yes(call->options, "dry_run");
    if (json_yes(call->options, "help")) {
        g_ptr_array_set_size(call->operands, 0);
        g_ptr_array_add(call->operands, (void *)call->command->name);
        return command_named("help")->run(call, err);
    }
    prepare_for_exhaustion(call, json_yes(call->options, "bisect"));
    if (!refuse_empty_names(call, arguments, err))
        return false;
    notice_set_quiet(json_yes(call->options, "quiet"));
    if (call->json)
        notice_forbid_questions();
    if (call->command->executes)
        interrupt_catch();

    bool uses_cache = call->command->executes && !call->dry_run;
    G_GNUC_UNUSED g_auto(Fd) in_use = uses_cache ? gc_hold_off() : -1;
    call->store = store_open();
    if (call->command->run(call, err))
        return true;
    explain_not_found(call, err);
    return false;
}

/* Even a command line that cannot be parsed must be answered in the form that it asks for. */
static bool asks_for(char **arguments, const char *const *spellings)
{
    for (; *arguments && !text_equal(*arguments, "--"); arguments++) {
        if (g_strv_contains(spellings, *arguments))
            return true;
    }
    return false;
}

static void print_outcome(Invocation *call, const GError *error, int status)
{
    const StructType nothing = {.fields = (const Field[]){{0}}};

    if (call->json && !call->printed) {
        g_autoptr(cJSON) last = cJSON_CreateObject();
        json_set_number(call->result, "return", status);
        json_set_text(last, "error", error ? error->message : NULL);
        if (error)
            json_remove(call->result, "error");
        struct_print(stdout, call->result, call->typed_result ? call->result_type : &nothing,
                     call->typed_result, last);
    } else {
        fwrite(call->text->str, 1, call->text->len, stdout);
    }
    fflush(stdout);
    if (error && !call->json) {
        g_autofree char *safe = text_printable(error->message, true);
        fprintf(stderr, "ckx: %s\n", safe);
    }
}

int main(int argc, char **argv)
{
    g_autoptr(GPtrArray) operands = g_ptr_array_new(), held = g_ptr_array_new();
    g_autoptr(cJSON) options = cJSON_CreateObject(), result = cJSON_CreateObject();
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    char **arguments = argv + (argc > 0);
    Invocation call = {.operands = operands,
                       .options = options,
                       .result = result,
                       .text = text,
                       .held = held,
                       .json = asks_for(arguments, WORDS("--out=json", "-out=json", "out=json"))};

    prepare_for_exhaustion(&call, asks_for(arguments, WORDS("--bisect")));
    json_set_number(result, "return", 0);

    int status = dispatch(&call, arguments, &error) ? CKX_OK
                 : error                            ? (int)error_code(error)
                                                    : CKX_FAILED;
    if (json_yes(options, "bisect") || asks_for(arguments, WORDS("--bisect")))
        status = bisect_status(result, status, &error);
    if (interrupt_signal())
        status = 128 + interrupt_signal();
    if (error)
        conceal_error(error);
    notice_end_progress();
    print_outcome(&call, error, status);
    if (ferror(stdout)) {
        fprintf(stderr, "ckx: cannot write the output: %s\n", g_strerror(errno));
        status = CKX_FAILED;
    }
    set_result(&call, NULL, NULL);
    g_clear_pointer(&call.store, store_free);
    g_free(call.rest);
    interrupt_finish();
    return status;
}
