#include "cli/parse.h"

#include <string.h>

#include "base/json_parse.h"
#include "base/schema.h"
#include "base/shell.h"
#include "base/text.h"
#include "cli/ck_options.h"
#include "plan/plan.h"

static bool fail_unknown(const Command *command, const char *name, GError **err)
{
    g_autoptr(GPtrArray) options = command_options(command);
    g_autofree const char **names = g_new0(const char *, options->len + 1);
    const char *instead = command_option(command, "cmd_key") ? instead_of_ck_option(name) : NULL;

    if (instead)
        return fail_usage(err, "%s has no option --%s; %s", command->name, name, instead);
    for (guint i = 0; i < options->len; i++)
        names[i] = ((Option *)options->pdata[i])->name;

    g_autofree char *suggestion = text_suggestion(name, "--", names);
    return fail_usage(err, "%s has no option --%s%s; see `ckx help %s`", command->name, name,
                      suggestion, command->name);
}

static bool set_flag(cJSON *options, const Option *option, const char *value, GError **err)
{
    g_autofree char *lower = g_ascii_strdown(value ? value : "yes", -1);
    bool on = g_strv_contains(WORDS("yes", "true", "on", "1"), lower);

    if (!on && !g_strv_contains(WORDS("no", "false", "off", "0"), lower))
        return fail_usage(err, "--%s takes yes or no, not \"%s\"", option->name, value);
    json_set_bool(options, option->name, on);
    return true;
}

static bool set_number(cJSON *options, const Option *option, const char *value, GError **err)
{
    g_autofree char *digits = g_strdup(value);
    double number;

    if (text_equal(option_argument(option), "PERCENT") && g_str_has_suffix(digits, "%"))
        digits[strlen(digits) - 1] = '\0';
    if (!text_to_number(digits, &number) || number < 0)
        return fail_usage(err, "--%s needs a number, zero or more, not \"%s\"", option->name,
                          value);
    json_set_number(options, option->name, number);
    return true;
}

static bool set_text(cJSON *options, const Option *option, const char *value, GError **err)
{
    g_auto(GStrv) allowed = g_strsplit(option_argument(option), "|", -1);
    g_autofree char *lower = g_ascii_strdown(value, -1);

    if (text_equal(option->name, "trace") &&
        g_ascii_strcasecmp(json_text_or(options, option->name, value), value) != 0)
        return fail_usage(err, "--trace is given twice; a run is watched by one probe");
    if (allowed[1] && !g_strv_contains(AS_WORDS(allowed), lower))
        return fail_usage(err, "--%s must be one of %s, not \"%s\"", option->name,
                          option_argument(option), value);
    json_set_text(options, option->name, allowed[1] ? lower : value);
    return true;
}

static bool set_pair(cJSON *options, const Option *option, const char *value, GError **err)
{
    g_auto(GStrv) pair = g_strsplit(value, "=", 2);

    if (!pair[0] || !*pair[0] || !pair[1])
        return fail_usage(err, "write --%s=%s, not --%s=%s", option->name, option_argument(option),
                          option->name, value);
    if (json_at(options, option->name, pair[0], NULL))
        return fail_usage(err, "--%s=%s is given twice", option->name, pair[0]);
    json_set_text(json_object_in(options, option->name), pair[0], pair[1]);
    return true;
}

/* As in CK, --dict.a.b=x means {"a": {"b": "x"}}. */
static void set_in_map(cJSON *map, const char *key, const char *value, bool nested)
{
    g_auto(GStrv) path = g_strsplit(key, ".", nested ? JSON_MAX_DEPTH / 2 : 1);
    char **step = path;

    for (; step[1]; step++)
        map = json_object_in(map, *step);
    json_set_text(map, *step, value);
}

/* A shell leaves the ~ in --output=~/x alone. */
static char *with_home(const Option *option, const char *value)
{
    bool is_path =
        text_equal(option_argument(option), "FILE") || text_equal(option_argument(option), "DIR");
    const char *in_home = is_path ? text_after(value, "~/") : NULL;

    return in_home ? g_build_filename(g_get_home_dir(), in_home, NULL) : g_strdup(value);
}

static bool set_option(cJSON *options, const Option *option, const char *key, const char *given,
                       GError **err)
{
    g_autofree char *usage = option_usage(option),
                    *value = given ? with_home(option, given) : g_strdup(option->bare);

    if (option->type == OPT_FLAG && !key)
        return set_flag(options, option, value, err);
    if (!value || (option->type == OPT_MAP ? text_is_empty(key) : key != NULL))
        return fail_usage(err, "write %s, in one word", usage);

    g_auto(GStrv) words = text_split(value, ",");
    cJSON *parsed;
    switch (option->type) {
    case OPT_NUMBER:
        return set_number(options, option, value, err);
    case OPT_PAIRS:
        return set_pair(options, option, value, err);
    case OPT_LIST:
        json_push_text(json_list_in(options, option->name), value);
        return true;
    case OPT_WORDS:
        for (char **word = words; *word; word++)
            json_push_unique(json_list_in(options, option->name), *word);
        return true;
    case OPT_MAP:
        set_in_map(json_object_in(options, option->name), key, value,
                   text_equal(option->name, "dict"));
        return true;
    case OPT_JSON:
        parsed = json_parse(value, strlen(value), usage, err);
        return parsed && json_set(options, option->name, parsed);
    default:
        return set_text(options, option, value, err);
    }
}

/* Before a flag's first dot, - and _ are the same. */
static char *option_name(const char *flag)
{
    return g_strdelimit(g_strndup(flag, strcspn(flag, ".=")), "-", '_');
}

static bool take_flag(Invocation *call, cJSON *options, const char *flag, GError **err)
{
    g_auto(GStrv) halves = g_strsplit(flag, "=", 2);
    g_autofree char *name = option_name(flag);
    const char *dot = halves[0] ? strchr(halves[0], '.') : NULL;
    const Option *option = command_option(call->command, text_equal(name, "h")   ? "help"
                                                         : text_equal(name, "f") ? "force"
                                                                                 : name);

    return option ? set_option(options, option, dot ? dot + 1 : NULL, halves[1], err)
                  : fail_unknown(call->command, name, err);
}

static bool take_member(Invocation *call, cJSON *options, const cJSON *member, GError **err)
{
    static const Shape shapes[] = {
        [OPT_LIST] = IS_LIST,   [OPT_WORDS] = IS_WORDS,           [OPT_PAIRS] = IS_OBJECT,
        [OPT_MAP] = IS_OBJECT,  [OPT_JSON] = IS_LIST | IS_OBJECT, [OPT_FLAG] = IS_SCALAR,
        [OPT_TEXT] = IS_SCALAR, [OPT_NUMBER] = IS_SCALAR};
    g_autofree char *text = json_scalar_text(member), *name = option_name(member->string);
    const Option *option = command_option(call->command, name);

    /* A plan file may be given whole. */
    if (!option && command_option(call->command, "vary") && plan_has_key(name))
        return json_set(options, name, json_copy(member));
    if (text) {
        g_autofree char *flag = g_strconcat(member->string, "=", text, NULL);
        return take_flag(call, options, flag, err);
    }
    if (!option)
        return fail_unknown(call->command, name, err);
    if (!shape_check(member, shapes[option->type], member->string, err))
        return false;
    /* "env.A" may have come before "env". */
    if (option->type == OPT_MAP)
        json_merge(json_object_in(options, name), member);
    else
        json_set_copy(options, name, member);
    return true;
}

/* "env.A" and "env": {"A": ...} are one setting. */
static bool check_not_nested_too(const cJSON *given, const cJSON *member, GError **err)
{
    g_auto(GStrv) path = g_strsplit(member->string, ".", 2);
    return !path[0] || !path[1] ||
           check_said_once(json_at(given, path[0], path[1], NULL), member, err);
}

static bool take_file(Invocation *call, const char *argument, GError **err)
{
    const char *inline_text = text_after(argument, "@@@"),
               *origin = inline_text ? "@@@" : argument + 1;
    g_autoptr(cJSON) given = inline_text ? json_parse(inline_text, strlen(inline_text), origin, err)
                                         : json_read_file(origin, err);
    g_autoptr(cJSON) options = cJSON_CreateObject();

    if (!given || !shape_check(given, IS_OBJECT, origin, err))
        return false;
    /* CK wants a description wrapped in "dict"; a bare one can mean nothing else. */
    if (command_option(call->command, "dict") && !json_get(given, "dict")) {
        json_set(options, "dict", g_steal_pointer(&given));
    } else {
        JSON_EACH (member, given) {
            if (!check_not_nested_too(given, member, err) ||
                !take_member(call, options, member, err))
                return fail_in(err, "%s: ", origin);
        }
    }
    json_merge(call->options, options);
    return true;
}

static bool take_argument(Invocation *call, const char *argument, GError **err)
{
    g_autofree char *name = option_name(argument);

    if (argument[0] == '@')
        return take_file(call, argument, err);
    if (argument[0] == '-')
        return take_flag(call, call->options, argument + 1 + (argument[1] == '-'), err);
    if (strchr(argument, '=') && command_option(call->command, name))
        return take_flag(call, call->options, argument, err);
    g_ptr_array_add(call->operands, g_strdup(argument));
    return true;
}

/* CK's --dep_add_tags.NAME is a part of what --deps.NAME can say. */
static void fold_added_tags(cJSON *options)
{
    JSON_EACH (added, json_get(options, "dep_add_tags")) {
        cJSON *deps = json_object_in(options, "deps");
        const char *choice = json_text(deps, added->string);
        g_autofree char *tags = json_join(added, ",");
        json_set_format(deps, added->string, "%s%s%s", choice ? choice : "", choice ? "," : "",
                        tags);
    }
    json_remove(options, "dep_add_tags");
}

static bool move(cJSON *options, const char *theirs, cJSON *into, const char *ours, GError **err)
{
    if (!json_get(options, theirs))
        return true;
    if (json_get(into, ours))
        return fail_usage(err, "--%s and --%s%s are the same option; give one", theirs,
                          into == options ? "" : "deps.", ours);
    json_set_copy(into, ours, json_get(options, theirs));
    json_remove(options, theirs);
    return true;
}

static bool check_os(const cJSON *options, const char *key, GError **err)
{
    const char *own = sizeof(void *) == 8 ? "linux-64" : "linux-32";

    return text_equal(json_text_or(options, key, own), own) ||
           fail_usage(err, "--%s: ckx builds for the system that it runs on, which is %s", key,
                      own);
}

/* Turns CK's names for our options into ours, and drops those that change nothing. */
static bool translate_ck_options(cJSON *options, GError **err)
{
    if (json_yes(options, "static") && json_yes(options, "dynamic"))
        return fail_usage(err, "--static contradicts --dynamic");
    if (!check_os(options, "host_os", err) || !check_os(options, "target_os", err))
        return false;

    /* CK's --keep is a flag, and ours takes patterns. */
    const cJSON *keep = json_get(options, "keep");
    if (cJSON_IsBool(keep) ||
        (json_length(keep) == 1 && (json_has_text(keep, "yes") || json_has_text(keep, "no"))))
        json_remove(options, "keep");
    for (const Option *option = ck_spare_options.options; option->name; option++)
        json_remove(options, option->name);
    return move(options, "affinity", options, "cpus", err) &&
           move(options, "run_timeout", options, "timeout", err) &&
           (!json_get(options, "compiler_tags") ||
            move(options, "compiler_tags", json_object_in(options, "deps"), "compiler", err));
}

static bool take_words(Invocation *call, char **words, GError **err)
{
    const Command *command = call->command;

    for (; *words && !text_equal(*words, "--"); words++) {
        if (!take_argument(call, *words, err))
            return false;
    }
    if (*words && words[1] && !command_option(command, "cmd"))
        return fail_usage(err, "%s takes nothing after --", command->name);
    if (*words && words[1])
        call->rest = shell_join(AS_WORDS(words + 1));
    return true;
}

bool parse_arguments(Invocation *call, char **arguments, GError **err)
{
    cJSON *options = call->options;
    bool parsed = take_words(call, arguments, err);

    /* git must not take a mistyped option for a bad revision. */
    call->bisect = call->bisect || json_yes(options, "bisect");
    if (!parsed)
        return false;
    call->json = text_equal(json_text(options, "out"), "json");
    call->quiet = json_yes(options, "quiet");
    call->help = json_yes(options, "help");
    call->trust = json_yes(options, "trust");
    call->force = json_yes(options, "force");
    call->dry_run = json_yes(options, "dry_run");
    fold_added_tags(options);
    return call->help || !command_option(call->command, "target_os") ||
           translate_ck_options(options, err);
}
