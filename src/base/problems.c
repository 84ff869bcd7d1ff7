#include "base/problems.h"

void problems_clear(Problems *problems)
{
    g_clear_pointer(&problems->messages, cJSON_Delete);
}

static void add(Problems *problems, CkxCode code, const char *message)
{
    problems->code = !problems->messages || problems->code == code ? code : CKX_FAILED;
    if (!problems->messages)
        problems->messages = cJSON_CreateArray();
    json_push_unique(problems->messages, message);
}

void problems_add(Problems *problems, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    add(problems, CKX_FAILED, message);
}

void problems_take(Problems *problems, GError **error)
{
    if (*error)
        add(problems, error_code(*error), (*error)->message);
    g_clear_error(error);
}

bool problems_check(const Problems *problems, const char *subject, GError **err)
{
    int count = json_length(problems->messages);

    if (count == 1)
        error_set(err, problems->code, "%s", json_first(problems->messages)->valuestring);
    if (count <= 1)
        return count == 0;

    g_autofree char *list = json_join(problems->messages, "\n- ");
    error_set(err, problems->code, "%s has %d problems:\n- %s", subject, count, list);
    return false;
}
