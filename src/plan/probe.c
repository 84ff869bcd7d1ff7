#include "plan/probe.h"

#include <string.h>

#include "base/text.h"

const Probe *probe_named(const char *name)
{
    const Probe *const *probe = probes;

    while (*probe && !text_equal((*probe)->name, name))
        probe++;
    return *probe;
}

const Probe *probe_of_plan(const cJSON *document)
{
    for (const Probe *const *probe = probes; *probe; probe++) {
        if ((*probe)->ck_key && json_yes(document, (*probe)->ck_key))
            return *probe;
    }
    return probe_named(json_text(document, "trace"));
}

static const char *prefix_of(const Probe *probe)
{
    return probe->prefix ? probe->prefix : probe->name;
}

const Probe *probe_of_metric(const char *metric)
{
    const Probe *const *probe = probes;

    while (*probe && !text_after(text_after(metric, prefix_of(*probe)), "."))
        probe++;
    return *probe;
}

char *breakdown_item(const ProbeBreakdown *breakdown, const char *metric)
{
    const Probe *probe = probe_of_metric(metric);
    const char *rest = text_after(metric, breakdown->prefix);

    if (!probe || !rest || !g_str_has_suffix(rest, ".time"))
        return NULL;
    for (const ProbeBreakdown *other = probe->breakdowns; other && other->prefix; other++) {
        if (text_after(metric, other->prefix) && strlen(other->prefix) > strlen(breakdown->prefix))
            return NULL;
    }
    return g_strndup(rest, strlen(rest) - strlen(".time"));
}

static const char *joined_names(const char *separator)
{
    g_autoptr(GString) names = g_string_new(NULL);

    for (const Probe *const *probe = probes; *probe; probe++)
        g_string_append_printf(names, "%s%s", names->len ? separator : "", (*probe)->name);
    return g_intern_string(names->str);
}

const char *probe_names(void)
{
    return joined_names("|");
}

const char *probe_help(void)
{
    g_autoptr(GString) help = g_string_new("Watch each run with a probe.");

    for (const Probe *const *probe = probes; *probe; probe++)
        g_string_append_printf(help, " %s records %s.", (*probe)->name, (*probe)->help);
    return g_intern_string(help->str);
}

bool probe_check_name(const char *name, GError **err)
{
    return !name || probe_named(name) ||
           fail(err, "trace must be %s, not \"%s\"", joined_names(" or "), name);
}

bool probe_check_machine(const Probe *probe, GError **err)
{
    return !probe || !probe->check || probe->check(err);
}
