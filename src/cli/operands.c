#include "cli/operands.h"

#include <string.h>

#include "base/fs.h"
#include "base/shell.h"
#include "base/text.h"
#include "cli/ck_options.h"
#include "cli/options.h"

/* The parts of a name as they were written: NULL if left out, which is not the same as empty. */
typedef struct {
    const char *repo, *module, *entry;
} Parts;

static bool has_entry(const Invocation *call, const char *repo, const char *module,
                      const char *name)
{
    g_autofree char *text = g_strjoin(":", repo ? repo : "", module, name, NULL);
    g_autoptr(Cid) cid = cid_parse(text, NULL);
    g_autoptr(GPtrArray) found = cid ? store_list(call->store, cid, NULL) : NULL;

    return list_length(found) > 0;
}

/* Whether the command takes experiments, but a bare name first means an entry of another module. */
static bool falls_back(char **modules)
{
    return *modules && g_strv_contains(AS_WORDS(modules + 1), "experiment");
}

static bool means_experiment(const Invocation *call, char **modules, Parts parts)
{
    return falls_back(modules) && !text_is_empty(parts.entry) &&
           !cid_part_is_pattern(parts.entry) &&
           has_entry(call, parts.repo, "experiment", parts.entry) &&
           !has_entry(call, parts.repo, *modules, parts.entry);
}

static bool is_bare_name(const char *operand, char **modules)
{
    return !strchr(operand, ':') && *modules && !g_strv_contains(AS_WORDS(modules), operand) &&
           !(text_equal(*modules, "repo") && text_equal(operand, "all"));
}

static bool take_part(const char **part, const char *option, const char *value, GError **err)
{
    if (!value)
        return true;
    if (strchr(value, ':'))
        return fail_usage(err, "--%s gives one part of a name, so it cannot have a colon", option);
    if (!text_is_empty(*part) && !text_equal(*part, value))
        return fail_usage(err, "--%s=%s contradicts \"%s\" in the name; give one", option, value,
                          *part);
    *part = value;
    return true;
}

/* The operand, which may be NULL, with the parts that the options give. */
static char *complete_name(const Invocation *call, const CidArgs *args, const char *operand,
                           bool by_tags, GError **err)
{
    g_auto(GStrv) modules = text_split(call->command->modules, ",");
    g_auto(GStrv) written = g_strsplit(operand ? operand : "", ":", 3);
    guint count = g_strv_length(written);
    Parts parts = count == 3 ? (Parts){written[0], written[1], written[2]}
                  : count == 1 && is_bare_name(written[0], modules)
                      ? (Parts){.entry = operand}
                      : (Parts){NULL, written[0], count ? written[1] : NULL};

    if (!take_part(&parts.repo, "repo_uoa", args->repo_uoa, err) ||
        !take_part(&parts.module, "module_uoa", args->module_uoa, err) ||
        !take_part(&parts.entry, "data_uoa", args->data_uoa, err))
        return NULL;
    if (!parts.module)
        parts.module = means_experiment(call, modules, parts) ? "experiment"
                       : *modules                             ? *modules
                                                              : "";
    /* A command on repos is about that repo, and not about the repos that are registered in it. */
    if (text_equal(*modules, "repo") && text_equal(parts.module, "repo") && !parts.entry)
        parts = (Parts){NULL, parts.module, parts.repo};
    return g_strconcat(parts.repo ? parts.repo : "", parts.repo ? ":" : "", parts.module, ":",
                       parts.entry ? parts.entry
                       : by_tags   ? "*"
                                   : "",
                       NULL);
}

static void set_operand(Invocation *call, guint index, char *text)
{
    g_free(call->operands->pdata[index]);
    call->operands->pdata[index] = text;
}

/* The options complete the first operand, or all of a list, or else stand for a missing one. */
static bool take_cid_options(Invocation *call, bool by_tags, GError **err)
{
    const Command *command = call->command;
    const CidArgs *args = options_of(call, &cid_options);
    GPtrArray *operands = call->operands;

    if (!args->repo_uoa && !args->module_uoa && !args->data_uoa)
        return true;
    if ((int)operands->len < MAX(command->fewest_operands, 1) ||
        (strstr(command->operands, "FILE") && fs_is_file(operands->pdata[0])))
        g_ptr_array_insert(operands, 0, NULL);
    for (guint i = 0; i < (command->most_operands < 0 ? operands->len : 1); i++) {
        char *name = complete_name(call, args, operands->pdata[i], by_tags, err);
        if (!name)
            return false;
        set_operand(call, i, name);
    }
    for (const Option *option = cid_options.options; option->name; option++)
        json_remove(call->options, option->name);
    return true;
}

static void take_bare_experiment(Invocation *call)
{
    g_auto(GStrv) modules = text_split(call->command->modules, ",");
    const char *name = first_operand(call);

    if (name && is_bare_name(name, modules) &&
        means_experiment(call, modules, (Parts){.entry = name}))
        set_operand(call, 0, g_strconcat("experiment:", name, NULL));
}

static bool check_count(const Invocation *call, GError **err)
{
    const Command *command = call->command;
    int count = (int)call->operands->len;

    return (count >= command->fewest_operands &&
            (count <= command->most_operands || command->most_operands < 0)) ||
           fail_usage(err, "usage: ckx %s %s [--option=value ...]%s", command->name,
                      command->operands,
                      command_option(command, "cmd") && count > 1
                          ? "\nGive each command to measure as --cmd='COMMAND'."
                          : "");
}

/* The parser drops an empty list, so only the words show that there was one. */
static bool has_empty_tags(char **words)
{
    for (; *words; words++) {
        const char *tags = text_after(*words + strspn(*words, "-"), "tags=");
        if (tags && !tags[strspn(tags, ", ")])
            return true;
    }
    return false;
}

static bool check_not_empty(const char *operand, bool bare_is_all, GError **err)
{
    bool names_nothing = bare_is_all && !strchr(operand, ':');
    g_autofree char *whole = g_strconcat(operand, names_nothing ? ":" : "", NULL);
    g_auto(GStrv) parts = g_strsplit(whole, ":", -1);

    if (!*operand)
        return fail_usage(err, "nothing was changed: a name is empty");
    if (!g_strv_contains(AS_WORDS(parts), ""))
        return true;
    for (char **part = parts; *part; part++) {
        if (!**part) {
            g_free(*part);
            *part = g_strdup("*");
        }
    }

    g_autofree char *all = g_strjoinv(":", parts), *quoted = shell_quote(all);
    return fail_usage(err, "nothing was changed: \"%s\" leaves a name empty; for all, write %s",
                      operand, quoted);
}

bool settle_operands(Invocation *call, const NameGuard *guard, char **words, GError **err)
{
    bool by_tags = guard->tags_choose && *given_tags(call);
    bool guarded = guard->changes &&
                   (!guard->only_with || json_yes(call->options, guard->only_with)) &&
                   (!guard->not_with || !json_get(call->options, guard->not_with));

    if (!take_cid_options(call, by_tags, err) || !check_count(call, err))
        return false;
    take_bare_experiment(call);
    if (guarded && guard->tags_choose && has_empty_tags(words))
        return fail_usage(err, "nothing was changed: --tags is empty");
    for (guint i = 0; guarded && i < call->operands->len && !(i && guard->first_only); i++) {
        if (!check_not_empty(call->operands->pdata[i], guard->bare_is_module && !by_tags, err))
            return false;
    }
    return true;
}

void explain_not_found(const Invocation *call, GError **err)
{
    const char *operand = first_operand(call);

    if (!operand || !*err || error_code(*err) != CKX_NOT_FOUND)
        return;

    g_auto(GStrv) modules = text_split(call->command->modules, ",");
    g_autofree char *action =
        g_strdup_printf("%s %.*s", call->command->name, (int)strcspn(operand, ":"), operand);
    if (instead_of_ck_action(action))
        error_append(err, "; in place of CK's `%s`, use %s", action, instead_of_ck_action(action));
    else if (g_str_has_suffix(operand, ".zip") && fs_is_file(operand))
        error_append(err, "; to take in an archive, use `ckx add repo:NAME --zip=FILE`");
    else if (g_str_has_suffix(operand, ".c") && fs_is_file(operand))
        error_append(err, "; to make it a program, use `ckx add program:NAME --source=FILE`");
    else if (text_after(call->command->modules, "experiment") && fs_is_file(operand))
        error_append(err, "; to make an experiment of that file, use `ckx import FILE`");
    else if (falls_back(modules) && is_bare_name(operand, modules) &&
             !has_entry(call, NULL, *modules, operand))
        error_append(err, "; there is no experiment of that name either");
}
