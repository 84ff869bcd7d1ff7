#include "cli/present.h"

#include <string.h>

#include "analysis/status.h"
#include "cli/options.h"
#include "plan/plan.h"
#include "report/compose.h"
#include "report/grid.h"
#include "report/writers/terminal.h"

static void print_findings(Invocation *call, const Findings *findings)
{
    const VerdictArgs *args = options_of(call, &verdict_options);
    Detail detail = {.width = output_width(),
                     .all = args->all,
                     .top = args->top > 0 ? (int)MIN(args->top, G_MAXINT) : 0};
    g_autoptr(Document) document = compose(findings, detail);

    write_terminal(call->text, document, detail.width);
}

static bool present(Invocation *call, Findings *findings, bool just_ran, GError **err)
{
    g_autofree char *problem = NULL;
    CkxCode code = analysis_status(findings, just_ran, &problem);

    if (!call->json)
        print_findings(call, findings);
    set_result(call, &findings_type, findings);
    /* The text above has the whole reason already. */
    if (code != CKX_OK)
        error_set(err, code, "%.*s", (int)strcspn(problem, call->json ? "" : "\n"), problem);
    return code == CKX_OK;
}

bool is_gated(const Invocation *call)
{
    g_autoptr(Plan) asked = plan_read(call->options);
    return list_length(asked->gate);
}

bool present_record(Invocation *call, Findings *findings, GError **err)
{
    bool gated = is_gated(call);
    return present(call, findings, false, gated ? err : NULL) || !gated;
}

bool present_outcome(Invocation *call, Findings *findings, GError *cut_short, GError **err)
{
    bool good = findings && present(call, findings, true, cut_short ? NULL : err);

    if (cut_short)
        g_propagate_error(err, cut_short);
    return good && !cut_short;
}
