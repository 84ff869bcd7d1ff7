#include "cli/planning.h"

#include "base/text.h"
#include "cli/cmd_targets.h"
#include "cli/targets.h"
#include "plan/search.h"
#include "report/grid.h"
#include "report/terminal.h"
#include "report/terminal_outline.h"
#include "run/pipeline.h"
#include "search/search.h"
#include "secret/secrets.h"

SessionOptions session_options(const Invocation *call)
{
    return (SessionOptions){
        .consent = json_yes(call->options, "trust"),
        .dry_run = json_yes(call->options, "dry_run") || json_get(call->options, "save_plan"),
        .compile_only = text_equal(call->command->name, "compile"),
        .overwrite_references = json_yes(call->options, "overwrite_reference_output"),
        .forced = json_yes(call->options, "force"),
        .jobs = json_int(call->options, "jobs", 0)};
}

cJSON *plan_from_flags(const Invocation *call, const char *program)
{
    cJSON *document = cJSON_CreateObject();

    json_set_text(document, "program",
                  text_after(program, "program:") ? text_after(program, "program:") : program);
    JSON_EACH (option, call->options) {
        if (plan_has_key(option->string) && !json_get(document, option->string))
            json_set_copy(document, option->string, option);
    }
    return document;
}

Plan *read_plan(const Invocation *call, cJSON *document, const char *origin, const cJSON *targets,
                GError **err)
{
    bool has_command = json_get(document, "program") || json_get(document, "cmd") ||
                       json_at(document, "vary", "cmd", NULL);

    json_set_text(document, has_command ? "args" : "cmd", call->rest);
    if (targets && json_yes(call->options, "overwrite_reference_output")) {
        error_set(err, CKX_USAGE,
                  "a --target sends no outputs back, so it cannot overwrite a reference");
        return NULL;
    }

    conceal_plan(secrets(), document);

    Plan *plan =
        plan_for_targets(targets, document, err) ? plan_parse(document, origin, err) : NULL;
    if (!plan && !origin && err)
        (*err)->code = CKX_USAGE;
    return plan;
}

Session *open_session(const Invocation *call, Plan *plan, GError **err)
{
    return plan ? session_new(call->store, plan, session_options(call), NULL, NULL, err) : NULL;
}

cJSON *outline_session(Session *session, GError **err)
{
    return plan_is_staged(session->plan->document) ? search_describe(session, err)
                                                   : pipeline_describe(session, err);
}

bool show_outline(Invocation *call, Session *session, GError **err)
{
    cJSON *outline = outline_session(session, err);

    if (!outline)
        return false;
    print_outline(call->text, outline, output_width());
    take_result(call, outline);
    return true;
}

bool present_finished(Invocation *call, cJSON *findings, GError *cut_short, GError **err)
{
    bool good = findings && present_findings(call, findings, true, cut_short ? NULL : err);

    if (cut_short)
        g_propagate_error(err, cut_short);
    return good && !cut_short;
}

bool is_recorded(const Invocation *call)
{
    return !json_yes(call->options, "no_record") &&
           !(json_get(call->options, "record") && !json_yes(call->options, "record"));
}

bool check_destination(const Invocation *call, const Destination *destination, GError **err)
{
    if (!is_recorded(call))
        return !(destination->name || destination->repo) ||
               fail_usage(err, "--no_record contradicts --record_uoa and --record_repo");
    return json_yes(call->options, "dry_run") || destination_check(call->store, destination, err);
}
