#include "plan/report_key.h"

#include "base/schema.h"

/* The names are checked by a report, since only the runs tell the cases and the metrics. */
bool check_report_key(G_GNUC_UNUSED const Plan *plan, const cJSON *value, GError **err)
{
    static const SchemaRow keys[] = {{"title", IS_TEXT},  {"rename", IS_OBJECT},
                                     {"order", IS_WORDS}, {"against", IS_TEXT},
                                     {"axes", IS_OBJECT}, {0}};
    static const SchemaRow axes[] = {{"x", IS_TEXT}, {"y", IS_TEXT}, {0}};

    if (!schema_check(value, keys, true, "report", err))
        return false;
    JSON_EACH (name, json_get(value, "rename"))
        if (!cJSON_IsString(name) || !*name->valuestring)
            return fail(err, "report: rename: \"%s\" needs a name, as text", name->string);
    JSON_EACH (chart, json_get(value, "axes")) {
        g_autofree char *place = g_strconcat("report: axes: ", chart->string, NULL);
        if (!shape_check(chart, IS_OBJECT, place, err) ||
            !schema_check(chart, axes, true, place, err))
            return false;
    }
    return true;
}
