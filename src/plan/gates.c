#include "plan/gates.h"

#include <string.h>

#include "base/text.h"

#define MAX_PERCENT 1e6

const StructType gate_type = STRUCT_TYPE(Gate, {FIELD(Gate, metric)}, {FIELD(Gate, percent)});

static bool add_gate(GPtrArray **gates, const char *text, GError **err)
{
    const char *sign = strrchr(text, '=');
    g_autofree char *metric = g_strstrip(g_strndup(text, sign ? sign - text : 0)),
                    *figure = g_strstrip(g_strdup(sign ? sign + 1 : text));
    double percent;

    if (g_str_has_suffix(figure, "%"))
        figure[strlen(figure) - 1] = '\0';
    if (!text_to_number(figure, &percent) || percent < 0 || percent > MAX_PERCENT ||
        (sign && !*metric))
        return fail_usage(err,
                          "gate needs a number from 0 to %.0f, as PERCENT or METRIC=PERCENT, "
                          "not \"%s\"",
                          MAX_PERCENT, text);

    Gate *gate = list_find(*gates, metric);
    if (!gate) {
        gate = list_add(gates, struct_new(&gate_type));
        gate->metric = g_steal_pointer(&metric);
    }
    gate->percent = percent;
    return true;
}

static bool add_gates(GPtrArray **gates, const cJSON *given, GError **err)
{
    bool is_list = cJSON_IsArray(given);

    for (const cJSON *one = is_list ? json_first(given) : given; one;
         one = is_list ? one->next : NULL) {
        g_autofree char *text = json_scalar_text(one);
        if (!add_gate(gates, text ? text : "", err))
            return false;
    }
    return true;
}

GPtrArray *gates_read(const cJSON *given)
{
    GPtrArray *gates = g_ptr_array_new();

    add_gates(&gates, given, NULL);
    return gates;
}

bool check_gates(G_GNUC_UNUSED const Plan *plan, const cJSON *given, GError **err)
{
    GPtrArray *gates = NULL;
    bool valid = add_gates(&gates, given, err);

    list_free(&gate_type, gates);
    return valid;
}
