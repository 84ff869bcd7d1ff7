/* Picks the command, and turns how it went into output and an exit status. */
#include <errno.h>
#include <stdio.h>

#include "analysis/findings/findings.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/notice.h"
#include "base/text.h"
#include "cli/cmd_targets.h"
#include "cli/commands.h"
#include "cli/complete.h"
#include "cli/given_secrets.h"
#include "cli/help.h"
#include "cli/manual.h"
#include "cli/operands.h"
#include "cli/parse.h"
#include "upkeep/gc.h"

/* The exit statuses that `git bisect run` understands. */
enum { BISECT_SKIP = 125, BISECT_ABORT = 128 };

/* Even a command line that cannot be parsed must be answered in the form that it asks for. */
static bool asks_for(char **arguments, const char *const *spellings)
{
    for (; *arguments && !text_equal(*arguments, "--"); arguments++) {
        if (g_strv_contains(spellings, *arguments))
            return true;
    }
    return false;
}

static const CommandRow *choose_command(const char *name, GError **err)
{
    if (text_equal(name, "--version"))
        return command_find("version", err);
    return command_find(!name || g_strv_contains(WORDS("--help", "-h"), name) ? "help" : name, err);
}

static void prepare_for_exhaustion(const Invocation *call)
{
    static char answer[64];
    /* git must stop, and not take the revision for a bad one. */
    int status = call->bisect ? BISECT_ABORT : CKX_FAILED;

    g_snprintf(answer, sizeof answer, "{\"return\": %d, \"error\": \"%s\"}\n", status,
               MEMORY_MESSAGE);
    memory_on_exhaustion(call->json ? answer : NULL, "ckx: " MEMORY_MESSAGE "\n", status);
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

    const CommandRow *row = choose_command(arguments[0], err);
    char **words = arguments + (*arguments != NULL);
    if (!row)
        return false;
    call->command = row->command;

    /* Most commands have no --all of their own. */
    bool all_help = asks_for(words, WORDS("--all")) && asks_for(words, WORDS("--help", "-h"));
    if (!all_help && !parse_arguments(call, words, err))
        return false;
    if (all_help || call->help) {
        help_on_command(call, row, all_help);
        return true;
    }
    prepare_for_exhaustion(call);
    notice_set_quiet(call->quiet);
    if (call->json)
        notice_forbid_questions();
    call->store = store_open();
    if (!settle_operands(call, &row->guard, words, err))
        return false;
    if (call->command->executes)
        interrupt_catch();

    bool uses_cache = call->command->executes && !call->dry_run;
    G_GNUC_UNUSED g_auto(Fd) in_use = uses_cache ? gc_hold_off() : -1;
    if (call->command->run(call, err))
        return true;
    explain_not_found(call, err);
    return false;
}

static bool baselines_ran(const Findings *findings)
{
    LIST_EACH (const Comparison, comparison, findings->comparisons) {
        const VariantSummary *baseline = list_find(findings->variants, comparison->baseline);
        if (baseline && baseline->status != ROW_OK)
            return false;
    }
    return list_length(findings->comparisons);
}

/* git would take a mistyped flag or a broken baseline for a bad commit, and blame it. */
static int bisect_exit_status(const Findings *findings, int status, GError **error)
{
    if (status == CKX_VERDICT || status == CKX_OK)
        return status;

    bool skips = findings && findings->gate && baselines_ran(findings);
    g_prefix_error(error, skips ? "skipping this revision: " : "stopping the bisection: ");
    return skips ? BISECT_SKIP : BISECT_ABORT;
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
    g_autoptr(GPtrArray) operands = g_ptr_array_new_with_free_func(g_free),
                         held = g_ptr_array_new();
    g_autoptr(cJSON) options = cJSON_CreateObject(), result = cJSON_CreateObject();
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    char **arguments = argv + (argc > 0);
    Invocation call = {.operands = operands,
                       .options = options,
                       .result = result,
                       .text = text,
                       .held = held,
                       .bisect = asks_for(arguments, WORDS("--bisect")),
                       .json = asks_for(arguments, WORDS("--out=json", "-out=json", "out=json"))};

    prepare_for_exhaustion(&call);
    json_set_number(result, "return", 0);

    int status = dispatch(&call, arguments, &error) ? CKX_OK
                 : error                            ? (int)error_code(error)
                                                    : CKX_FAILED;
    if (call.bisect)
        status = bisect_exit_status(result_of(&call, &findings_type), status, &error);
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
