#include "cli/command.h"

#include "base/hand_written.h"
#include "base/notice.h"
#include "base/text.h"

#define NAMES_LISTED 20

const OptionGroup cid_options = {
    "Naming an entry as CK does",
    OPTIONS(
        {OPTION(CidArgs, repo_uoa), OPT_TEXT, "REPO", "Give the REPO of REPO:MODULE:ENTRY."},
        {OPTION(CidArgs, module_uoa), OPT_TEXT, "MODULE", "Give the MODULE of REPO:MODULE:ENTRY."},
        {OPTION(CidArgs, data_uoa), OPT_TEXT, "ENTRY", "Give the ENTRY of REPO:MODULE:ENTRY."}),
};

const OptionGroup common_options = {
    "Common",
    OPTIONS({"out", OPT_TEXT, "json|con",
             "With json, print the result as one JSON object, for scripts."},
            {"quiet", OPT_FLAG, NULL, "Show no progress."},
            {"help", OPT_FLAG, NULL, "Describe the command."}),
};

GPtrArray *group_options(const OptionGroup *group)
{
    GPtrArray *options = g_ptr_array_new();

    PLAN_KEYS_EACH (key)
        if (key->groups & group->keys)
            g_ptr_array_add(options, (void *)&key->option);
    for (const Option *option = group->options; option && option->name; option++)
        g_ptr_array_add(options, (void *)option);
    return options;
}

GPtrArray *command_groups(const Command *command)
{
    GPtrArray *groups = g_ptr_array_new();

    for (const OptionGroup *const *group = command->groups; group && *group; group++)
        g_ptr_array_add(groups, (void *)*group);
    if (command->most_operands && !text_equal(command->modules, ""))
        g_ptr_array_add(groups, (void *)&cid_options);
    g_ptr_array_add(groups, (void *)&common_options);
    return groups;
}

GPtrArray *command_options(const Command *command)
{
    g_autoptr(GPtrArray) groups = command_groups(command);
    GPtrArray *options = g_ptr_array_new();

    LIST_EACH (const OptionGroup, group, groups)
        g_ptr_array_extend_and_steal(options, group_options(group));
    return options;
}

const Option *command_option(const Command *command, const char *name)
{
    g_autoptr(GPtrArray) options = command_options(command);
    return list_find(options, name);
}

const char *option_argument(const Option *option)
{
    return option->argument_from ? option->argument_from() : option->argument;
}

char *option_usage(const Option *option)
{
    if (option->type == OPT_FLAG)
        return g_strconcat("--", option->name, NULL);
    if (option->bare)
        return g_strdup_printf("--%s[=%s]", option->name, option_argument(option));
    return g_strconcat("--", option->name, option->type == OPT_MAP ? ".NAME=" : "=",
                       option_argument(option), NULL);
}

char *option_help(const Option *option)
{
    const PlanKey *key = plan_key_named(option->name);

    return key && option == &key->option && option->type == OPT_NUMBER && key->initial > 0
               ? g_strdup_printf("%s By default %g.", option->help, key->initial)
               : g_strdup(option->help_from ? option->help_from() : option->help);
}

typedef struct {
    StructType type;
    void *object;
    Field fields[];
} Arguments;

static void arguments_free(void *data)
{
    Arguments *arguments = data;

    struct_free(&arguments->type, arguments->object);
    g_free(arguments);
}

const void *options_of(const Invocation *call, const OptionGroup *group)
{
    size_t count = 0;

    while (group->options[count].name)
        count++;

    Arguments *arguments = g_malloc0(sizeof(Arguments) + (count + 1) * sizeof(Field));
    Field *field = arguments->fields;
    for (const Option *option = group->options; option->name; option++) {
        if (option->size) {
            *field++ = option->field;
            arguments->type = (StructType){.size = option->size, .fields = arguments->fields};
        }
    }
    arguments->object = struct_read_whole(&arguments->type, call->options);
    g_ptr_array_set_free_func(call->held, arguments_free);
    g_ptr_array_add(call->held, arguments);
    return arguments->object;
}

void set_result(Invocation *call, const StructType *type, void *object)
{
    struct_free(call->result_type, call->typed_result);
    call->result_type = type;
    call->typed_result = object;
}

const void *result_of(const Invocation *call, const StructType *type)
{
    return call->result_type == type ? call->typed_result : NULL;
}

void take_result(Invocation *call, cJSON *found)
{
    for (cJSON *member; (member = json_first(found));) {
        g_autofree char *key = g_strdup(member->string);
        json_set(call->result, key, cJSON_DetachItemViaPointer(found, member));
    }
    cJSON_Delete(found);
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

Cid *operand_cid(const Invocation *call, guint index, GError **err)
{
    return cid_parse(call->operands->pdata[index], err);
}

const char *first_operand(const Invocation *call)
{
    return call->operands->len ? call->operands->pdata[0] : NULL;
}

Entry *operand_in(const Invocation *call, const char *module, GError **err)
{
    return store_find_in(call->store, module, first_operand(call), err);
}

bool names_experiment(const Invocation *call)
{
    g_autoptr(Cid) cid = call->operands->len ? operand_cid(call, 0, NULL) : NULL;
    return cid && text_equal(cid->module, "experiment");
}

bool identify_new_repo(Invocation *call, const char *name, GError **err)
{
    g_autoptr(Store) now = store_open();
    g_autoptr(Entry) entry = store_find(now, &(Cid){.module = "repo", .entry = (char *)name}, err);

    if (entry)
        entry_identify(entry, call->result);
    return entry != NULL;
}

bool confirm_removal(const Invocation *call, const GPtrArray *names, GError **err)
{
    g_autoptr(GString) list = g_string_new("This would remove:");

    if (!names->len || call->force)
        return true;
    for (guint i = 0; i < MIN(names->len, NAMES_LISTED); i++)
        g_string_append_printf(list, "\n  %s", (char *)names->pdata[i]);
    if (names->len > NAMES_LISTED)
        g_string_append_printf(list, "\n  and %u more", names->len - NAMES_LISTED);
    if (!can_ask())
        return fail(err, "nothing was removed; add --force to go ahead. %s", list->str);
    return ask_yes(g_string_append(list, "\nRemove?")->str) || fail(err, "nothing was removed");
}
