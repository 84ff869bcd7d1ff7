/* What commands share. */
#include <string.h>

#include "base/fs.h"
#include "base/notice.h"
#include "base/text.h"
#include "cli/ck_options.h"
#include "store/lookup.h"

#define NAMES_LISTED 20

Cid *operand_cid(const Invocation *call, guint index, GError **err)
{
    return cid_parse(call->operands->pdata[index], err);
}

void say(Invocation *call, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *safe = text_printable(line, false);
    g_string_append_c(g_string_append(call->text, safe), '\n');
}

void take_result(Invocation *call, cJSON *found)
{
    for (cJSON *member; (member = json_first(found));) {
        g_autofree char *key = g_strdup(member->string);
        json_set(call->result, key, cJSON_DetachItemViaPointer(found, member));
    }
    cJSON_Delete(found);
}

void explain_not_found(const Invocation *call, GError **err)
{
    const char *operand = call->operands->len ? call->operands->pdata[0] : NULL;

    if (!operand || !*err || error_code(*err) != CKX_NOT_FOUND)
        return;

    g_autofree char *action =
        g_strdup_printf("%s %.*s", call->command->name, (int)strcspn(operand, ":"), operand);
    if (instead_of_ck_action(action))
        error_append(err, "; in place of CK's `%s`, use %s", action, instead_of_ck_action(action));
    else if (g_str_has_suffix(operand, ".zip") && fs_is_file(operand))
        error_append(err, "; to take in an archive, use `ckx add repo:NAME --zip=FILE`");
    else if (g_str_has_suffix(operand, ".c") && fs_is_file(operand))
        error_append(err, "; to make it a program, use `ckx add program:NAME --source=FILE`");
}

bool identify_new_repo(Invocation *call, const Cid *cid, GError **err)
{
    g_autoptr(Store) now = store_open();
    g_autoptr(Entry) entry = store_find(now, cid, err);

    if (entry)
        entry_identify(entry, call->result);
    return entry != NULL;
}

bool confirm_removal(const Invocation *call, const GPtrArray *names, GError **err)
{
    g_autoptr(GString) list = g_string_new("This would remove:");

    if (!names->len || json_yes(call->options, "force"))
        return true;
    for (guint i = 0; i < MIN(names->len, NAMES_LISTED); i++)
        g_string_append_printf(list, "\n  %s", (char *)names->pdata[i]);
    if (names->len > NAMES_LISTED)
        g_string_append_printf(list, "\n  and %u more", names->len - NAMES_LISTED);
    if (!can_ask())
        return fail(err, "nothing was removed; add --force to go ahead. %s", list->str);
    return ask_yes(g_string_append(list, "\nRemove?")->str) || fail(err, "nothing was removed");
}
