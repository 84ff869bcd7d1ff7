#include "report/compose.h"

#include "report/history.h"
#include "report/names.h"
#include "report/sections/against.h"
#include "report/sections/answers.h"
#include "report/sections/claims.h"
#include "report/sections/context.h"
#include "report/sections/curves.h"
#include "report/sections/distributions.h"
#include "report/sections/headline.h"
#include "report/sections/means.h"
#include "report/sections/metrics.h"
#include "report/sections/parts.h"
#include "report/sections/preface.h"
#include "report/sections/profile.h"
#include "report/sections/replay.h"
#include "report/sections/search.h"
#include "report/sections/study.h"
#include "report/sections/trends.h"
#include "report/sections/warnings.h"

/* A terminal is read from its end and a report from its start, so a report opens with verdicts. */
enum { IN_TERMINAL = 1, IN_OPENING = 2, IN_BODY = 4 };

/* Each adds nothing if the findings have nothing for it. */
static const struct {
    void (*add)(Composer *c);
    int where;
} sections[] = {
    {compose_preface, IN_OPENING},
    {compose_headline, IN_OPENING},
    {compose_subject, IN_TERMINAL},
    {compose_search, IN_TERMINAL},
    {compose_against, IN_BODY},
    {compose_metrics, IN_TERMINAL | IN_BODY},
    {compose_other_means, IN_BODY},
    {compose_search_outcome, IN_TERMINAL},
    {compose_pareto, IN_TERMINAL | IN_BODY},
    {compose_side_by_side, IN_TERMINAL | IN_BODY},
    {compose_trends, IN_TERMINAL | IN_BODY},
    {compose_search, IN_BODY},
    {compose_distributions, IN_BODY},
    {compose_curves, IN_BODY},
    {compose_history_section, IN_BODY},
    {compose_profile, IN_BODY},
    {compose_breakdowns, IN_BODY},
    {compose_timelines, IN_BODY},
    {compose_answers, IN_TERMINAL | IN_OPENING},
    {compose_description, IN_TERMINAL},
    {compose_other_metric_names, IN_TERMINAL},
    {compose_warnings, IN_TERMINAL | IN_BODY},
    {compose_gate, IN_TERMINAL | IN_OPENING},
    {compose_cautions, IN_OPENING},
    {compose_setting, IN_OPENING},
    {compose_claims, IN_TERMINAL | IN_OPENING},
    {compose_replay, IN_TERMINAL | IN_OPENING},
    {compose_more_answers, IN_OPENING},
    {compose_context, IN_BODY},
    {compose_replay_commands, IN_BODY},
    {compose_long_names, IN_BODY},
    {compose_record_name, IN_TERMINAL},
};

static void add_sections(Composer *c, int where)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        if (sections[i].where & where)
            sections[i].add(c);
    }
}

Document *compose(const Findings *findings, Detail detail)
{
    if (findings->history_leads)
        return compose_history(findings->history, detail);

    g_auto(Composer) c = composer_new(findings, detail);

    if (detail.full) {
        number_long_names(&c);
        add_sections(&c, IN_OPENING);
    }
    add_sections(&c, detail.full ? IN_BODY : IN_TERMINAL);
    return g_steal_pointer(&c.document);
}
