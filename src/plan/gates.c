#include "plan/gates.h"

#include <string.h>

#include "base/text.h"

#define MAX_PERCENT 1e6

static bool add_gate(cJSON *gates, const char *text, GError **err)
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
    json_set_number(gates, metric, percent);
    return true;
}

cJSON *gates_parse(const cJSON *given, GError **err)
{
    g_autoptr(cJSON) gates = cJSON_CreateObject();
    bool is_list = cJSON_IsArray(given);

    for (const cJSON *one = is_list ? json_first(given) : given; one;
         one = is_list ? one->next : NULL) {
        g_autofree char *text = json_scalar_text(one);
        if (!add_gate(gates, text ? text : "", err))
            return NULL;
    }
    return g_steal_pointer(&gates);
}
