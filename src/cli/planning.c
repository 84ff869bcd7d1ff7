#include "cli/planning.h"

#include "base/text.h"
#include "cli/options.h"
#include "cli/outline.h"
#include "cli/present.h"
#include "report/grid.h"
#include "search/search.h"

SessionOptions session_options(const Invocation *call)
{
    const VariantArgs *args = options_of(call, &variant_options);
    const CkRunArgs *ck = options_of(call, &ck_run_options);

    return (SessionOptions){.consent = call->trust,
                            .dry_run = call->dry_run || args->save_plan,
                            .compile_only = text_equal(call->command->name, "compile"),
                            .overwrite_references = ck->overwrite_reference_output,
                            .forced = call->force,
                            .jobs = args->jobs};
}

Session *open_session(const Invocation *call, Plan *plan, GError **err)
{
    return plan ? session_new(call->store, plan, session_options(call), NULL, NULL, err) : NULL;
}

Outline *outline_session(Session *session, GError **err)
{
    return session->plan->staged ? search_outline(session, err) : pipeline_outline(session, err);
}

bool show_outline(Invocation *call, Session *session, GError **err)
{
    Outline *outline = outline_session(session, err);

    if (!outline)
        return false;
    outline_print(call->text, outline, output_width());
    set_result(call, &outline_type, outline);
    return true;
}

bool present_outcome(Invocation *call, Findings *findings, GError *cut_short, GError **err)
{
    bool good = findings && present_run(call, findings, cut_short ? NULL : err);

    if (cut_short)
        g_propagate_error(err, cut_short);
    return good && !cut_short;
}

bool is_recorded(const Invocation *call)
{
    const RecordArgs *args = options_of(call, &record_options);
    return !args->no_record && args->record != MAYBE_NO;
}

Destination destination_of(const Invocation *call, const char *topic)
{
    const RecordArgs *args = options_of(call, &record_options);
    return (Destination){args->record_repo, args->record_uoa, topic, AS_WORDS(args->tags)};
}

bool check_destination(const Invocation *call, const Destination *destination, GError **err)
{
    if (!is_recorded(call))
        return !(destination->name || destination->repo) ||
               fail_usage(err, "--no_record contradicts --record_uoa and --record_repo");
    return call->dry_run || destination_check(call->store, destination, err);
}
