#include "ck/calls.h"

#include "plan/probe.h"

void ck_add_traces(TableVariant *variant, guint row, const cJSON *run)
{
    for (const Probe *const *probe = probes; *probe; probe++) {
        const cJSON *list = (*probe)->read_ck ? json_get(run, (*probe)->ck_key) : NULL;
        if (!cJSON_IsArray(list))
            continue;

        g_autoptr(cJSON) metrics = cJSON_CreateObject();
        (*probe)->read_ck(list, metrics);
        JSON_EACH (metric, metrics)
            columns_set(&variant->metrics, metric->string, row, json_value(metric));
    }
}
