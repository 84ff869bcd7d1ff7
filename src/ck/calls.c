#include "ck/calls.h"

#include "plan/probe.h"

static void add_list(TableVariant *variant, guint row, const Probe *probe, const cJSON *list)
{
    if (!cJSON_IsArray(list))
        return;

    g_autoptr(cJSON) metrics = cJSON_CreateObject();
    probe->read_ck(list, metrics);
    JSON_EACH (metric, metrics)
        columns_set(&variant->metrics, metric->string, row, json_value(metric));
}

void ck_add_traces(TableVariant *variant, guint row, const cJSON *run)
{
    for (const Probe *const *probe = probes; *probe; probe++) {
        if ((*probe)->read_ck)
            add_list(variant, row, *probe, json_get(run, (*probe)->ck_key));
    }
}

void ck_add_calls(TableVariant *variant, guint row, const cJSON *calls)
{
    add_list(variant, row, probes[0], calls);
}
