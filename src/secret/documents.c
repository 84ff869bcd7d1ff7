#include "secret/documents.h"

#include <string.h>

#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/placeholders.h"
#include "base/shell.h"
#include "base/text.h"

/* Their members are named after variables, factors or settings. */
#define VARIABLE_KEYS                                                                              \
    WORDS("env", "install_env", "extra_env", "options", "run_vars", "compile_vars",                \
          "run_set_env2", "extra_env_for_compilation", "compiler_vars", "build_compiler_vars",     \
          "variables", "named_variables", "factors", "choices", "vary", "set", "overrides",        \
          "within", "when", "exclude", "only", "candidate", "baseline")
/* A run wrote these. */
#define PRINTED_KEYS                                                                               \
    WORDS("reason", "output", "fail_reason", "unavailable", "timer", "cases", "characteristics",   \
          "characteristics_list", "error")
/* ckx reads these itself, and never fills a placeholder in. */
#define OWN_KEYS                                                                                   \
    WORDS("program", "include", "extract", "cmd_key", "dataset_uoa", "dataset_file", "rev",        \
          "device", "directory", "files", "sources", "sha256", "untracked", "metric", "metrics",   \
          "claim", "stdin", "cold", "keep", "same_arrays", "ckx", "address")
#define COMMAND_KEYS                                                                               \
    WORDS("cmd", "args", "build", "prepare", "serve", "ready", "flags", "lflags", "command",       \
          "compile_script", "joined_compiler_flags", "pre_process", "post_process",                \
          "run_cmd_main", "pre_process_cmd", "post_process_cmd", "pre_process_cmds",               \
          "post_process_cmds", "compile_cmds", "link_cmds", "compiler_flags_as_env",               \
          "extra_ld_vars", "extra_ld_vars_first")

typedef enum { KEY_OTHER, KEY_OF_VARIABLES, KEY_PRINTED, KEY_OWN, KEY_OF_COMMAND } KeyKind;

static void add_keys(GHashTable *kinds, const char *const *keys, KeyKind kind)
{
    for (; *keys; keys++)
        g_hash_table_insert(kinds, (void *)*keys, GINT_TO_POINTER(kind));
}

/* No key is in two of the lists. */
static void *index_keys(G_GNUC_UNUSED void *unused)
{
    GHashTable *kinds = g_hash_table_new(g_str_hash, g_str_equal);

    add_keys(kinds, VARIABLE_KEYS, KEY_OF_VARIABLES);
    add_keys(kinds, PRINTED_KEYS, KEY_PRINTED);
    add_keys(kinds, OWN_KEYS, KEY_OWN);
    add_keys(kinds, COMMAND_KEYS, KEY_OF_COMMAND);
    return kinds;
}

static KeyKind kind_of(const char *key)
{
    static GOnce once = G_ONCE_INIT;
    return GPOINTER_TO_INT(g_hash_table_lookup(g_once(&once, index_keys, NULL), key));
}

typedef struct {
    Concealer *concealer;
    Treatment treatment;
    const char *key; /* for an item of a list, the list's */
    bool in_plan, has_variables, is_own, is_command;
    const char *factor; /* whose levels these are */
} Place;

static bool is_among(const char *key, const char *const *keys)
{
    for (; key && *keys; keys++) {
        if (**keys == *key && text_equal(*keys, key))
            return true;
    }
    return false;
}

/* NAME, for env.NAME and deps.X.env.NAME too. Some keys are variants' names or files. */
static const char *variable_of(Place place)
{
    if (!place.key || place.key[strspn(place.key, SHELL_NAME_LETTERS ".-")])
        return NULL;

    const char *after = g_strrstr(place.key, "env.");
    if (after && (after == place.key || after[-1] == '.'))
        return after + strlen("env.");
    return place.has_variables && !place.is_command && !text_after(place.key, "deps.") &&
                   kind_of(place.key) != KEY_OF_VARIABLES
               ? place.key
               : NULL;
}

/* By way of a node, so that cJSON allocates what it will free. */
static void replace_string(char **string, const char *text)
{
    g_autoptr(cJSON) holder = cJSON_CreateString(text);
    char *old = *string;

    *string = holder->valuestring;
    holder->valuestring = old;
}

static bool set_text(cJSON *node, GString *changed)
{
    if (!changed)
        return false;
    replace_string(&node->valuestring, changed->str);
    node->type = cJSON_String;
    g_string_free(changed, true);
    return true;
}

static GString *conceal_at(Place place, const char *text)
{
    Manner manner = {place.treatment, variable_of(place), place.factor != NULL, place.is_command,
                     place.is_own};

    return conceal(place.concealer, text, strlen(text), manner);
}

/* "a,b\,c" */
static GString *conceal_levels(Place place, const char *text)
{
    g_auto(GStrv) levels = text_split_list(text);
    g_autoptr(GString) list = g_string_new(NULL);
    bool changed = false;

    for (char **level = levels; *level; level++) {
        /* A range stands for numbers, and must stay one to be expanded. */
        bool is_range =
            strstr(g_strstrip(*level), "..") && !(*level)[strspn(*level, "0123456789.-+ex*")];
        GString *concealed = is_range ? NULL : conceal_at(place, *level);
        g_autoptr(GString) one = concealed ? concealed : g_string_new(*level);
        changed = changed || concealed;
        g_string_replace(one, ",", "\\,", 0);
        g_string_append(g_string_append(list, level == levels ? "" : ","), one->str);
    }
    return changed ? g_steal_pointer(&list) : NULL;
}

/* --baseline may be a level alone, which nothing but its value gives away. */
static GString *conceal_baseline(Place place, const char *text)
{
    const GPtrArray *equal = known_with_value(concealer_known(place.concealer), text);

    LIST_EACH (const Secret, secret, equal) {
        g_autofree char *placeholder = placeholder_new(secret->name);
        if (!secret->inherited && !text_equal(secret->name, secret->stem))
            return g_string_new(placeholder);
    }
    return conceal(place.concealer, text, strlen(text),
                   (Manner){.treatment = place.treatment, .is_command = strchr(text, ' ') != NULL});
}

static bool conceal_scalar(Place place, cJSON *node)
{
    bool is_text = cJSON_IsString(node);
    g_autofree char *number = !is_text && place.treatment <= AS_DESCRIPTION && place.in_plan &&
                                      variable_of(place) && !cJSON_IsBool(node)
                                  ? json_scalar_text(node)
                                  : NULL;
    const char *text = is_text ? node->valuestring : number;

    if (!text)
        return false;
    if (place.factor && node->string && text_equal(node->string, place.factor))
        return set_text(node, conceal_levels(place, text));
    return set_text(node, place.in_plan && text_equal(place.key, "baseline")
                              ? conceal_baseline(place, text)
                              : conceal_at(place, text));
}

static Place place_under(Place outer, const char *key)
{
    Place place = outer;
    bool is_factor = text_equal(outer.key, "vary") && outer.in_plan && !outer.factor;

    place.key = key;
    place.factor = is_factor ? key : outer.factor;
    if (outer.treatment > AS_DESCRIPTION)
        return place;
    /* In env, "cmd" and "output" are the user's own names. */
    if (outer.has_variables && is_among(outer.key, WORDS("env", "run_vars", "install_env")))
        return place;

    KeyKind kind = kind_of(key);
    place.is_command =
        kind == KEY_OF_COMMAND || (outer.is_command && outer.treatment == AS_DESCRIPTION);
    place.is_own = outer.is_own || kind == KEY_OWN;
    place.has_variables = outer.has_variables || kind == KEY_OF_VARIABLES;
    if (!outer.in_plan && !outer.has_variables && kind == KEY_PRINTED) {
        place.treatment = AS_MESSAGE;
        place.has_variables = true;
    }
    return place;
}

/* CK flattens its files' keys to such as "##choices#env#NAME#min". */
static Place place_of_flat(Place place, const char *key, GStrv *parts)
{
    *parts = g_strsplit(key + strlen("##"), "#", -1);

    guint count = g_strv_length(*parts);
    if (count > 1 && is_among((*parts)[count - 1], WORDS("min", "max", "all", "all_unique")))
        count--;
    for (guint i = 0; i < count; i++)
        place = place_under(place, (*parts)[i]);
    return place;
}

static bool conceal_key(Place place, cJSON *member)
{
    /* Some are variants' names, which must stay the same as the variants'. */
    bool is_name = is_among(place.key, WORDS("pins", "expected", "means", "outputs_agree"));
    g_autoptr(GString) changed =
        conceal(place.concealer, member->string, strlen(member->string),
                (Manner){.treatment = place.treatment, .evident_only = !is_name});

    if (changed)
        replace_string(&member->string, changed->str);
    return changed != NULL;
}

/* A flag and its value may be two of the words, and the last may be a script. */
static bool conceal_argv(Place place, cJSON *argv)
{
    cJSON *script =
        json_length(argv) == 3 && text_equal(cJSON_GetStringValue(argv->child->next), "-c")
            ? argv->child->next->next
            : NULL;

    place.is_command = true;
    if (script)
        return conceal_scalar(place, script);

    g_auto(GStrv) words = json_words(argv), concealed = NULL;
    g_autofree char *line = shell_join(AS_WORDS(words));
    g_autoptr(GString) changed = conceal_at(place, line);
    if (!changed || !g_shell_parse_argv(changed->str, NULL, &concealed, NULL))
        return false;
    while (json_first(argv))
        cJSON_DeleteItemFromArray(argv, 0);
    for (char **word = concealed; *word; word++)
        json_push_text(argv, *word);
    return true;
}

static bool walk(Place place, cJSON *node);
static bool walk_plan(Place place, cJSON *plan);

static bool walk_member(Place place, cJSON *member)
{
    g_auto(GStrv) parts = NULL;

    if (!member->string)
        return walk(place, member);
    if (!place.in_plan && !cJSON_IsString(member) && !json_first(member))
        return conceal_key(place, member);
    if (text_equal(member->string, "plan") && cJSON_IsObject(member) &&
        place.treatment == AS_SETTING)
        return walk_plan(place, member);
    if (text_equal(member->string, "argv") && cJSON_IsArray(member) &&
        place.treatment == AS_SETTING)
        return conceal_argv(place, member);

    bool changed =
        walk(text_after(member->string, "##") ? place_of_flat(place, member->string, &parts)
                                              : place_under(place, member->string),
             member);
    return conceal_key(place, member) || changed;
}

/* What gives a secret its best name goes first. */
static bool walk(Place place, cJSON *node)
{
    const char *const *first = WORDS("plan", "env", "vary", "argv");
    bool changed = false;

    if (!json_first(node))
        return conceal_scalar(place, node);
    for (const char *const *key = first; cJSON_IsObject(node) && *key; key++) {
        cJSON *member = json_get(node, *key);
        changed = (member && walk_member(place, member)) || changed;
        if (changed && member && text_equal(*key, "argv") && json_text(node, "command")) {
            g_auto(GStrv) words = json_words(member);
            g_autofree char *line = shell_join(AS_WORDS(words));
            json_set_text(node, "command", line);
        }
    }
    JSON_EACH (member, node)
        changed = (!is_among(member->string, first) && walk_member(place, member)) || changed;
    return changed;
}

static void add_fields(Concealer *concealer, const cJSON *settings, const char *prefix)
{
    JSON_EACH (setting, cJSON_IsObject(settings) ? settings : NULL) {
        g_autofree char *name = g_strconcat(prefix, setting->string, NULL);
        concealer_add_field(concealer, name);
        JSON_EACH (level, setting) {
            if (json_text(level, "name"))
                concealer_add_label(concealer, json_text(level, "name"));
            add_fields(concealer, json_get(level, "set"), "");
        }
    }
}

/* The words after -- may be the value of a flag at the command's end, or its program's flags. */
static bool conceal_args(Concealer *concealer, cJSON *plan)
{
    const cJSON *commands = json_get(plan, "cmd");
    const char *command =
        cJSON_GetStringValue(json_first(commands) ? json_first(commands) : commands);
    g_autofree char *line = command && json_text(plan, "args")
                                ? g_strconcat(command, " ", json_text(plan, "args"), NULL)
                                : NULL;
    g_autoptr(GString) changed =
        line ? conceal(concealer, line, strlen(line),
                       (Manner){.treatment = AS_SETTING, .is_command = true})
             : NULL;
    const char *rest = changed ? text_after(changed->str, command) : NULL;

    return rest && *rest == ' ' && set_text(json_get(plan, "args"), g_string_new(rest + 1));
}

/* A later key may show that a factor, or a word in an earlier one, is secret. */
static bool walk_plan(Place place, cJSON *plan)
{
    bool changed = false;

    place = (Place){.concealer = place.concealer, .treatment = AS_SETTING, .in_plan = true};
    concealer_reserve(place.concealer, plan);
    concealer_add_field(place.concealer, "seed");
    add_fields(place.concealer, json_get(plan, "vary"), "");
    add_fields(place.concealer, json_get(plan, "env"), "env.");
    for (int pass = 0; pass < 3; pass++) {
        bool now = walk(place, plan);
        changed = changed || now;
        if (pass && !now)
            break;
    }
    return conceal_args(place.concealer, plan) || changed;
}

bool conceal_plan(Concealer *concealer, cJSON *plan)
{
    return walk_plan((Place){.concealer = concealer}, plan);
}

bool conceal_record(Concealer *concealer, cJSON *record)
{
    Place place = {.concealer = concealer, .treatment = AS_SETTING};

    if (!walk(place, record))
        return false;
    walk(place, record); /* for what was found only after it had been passed */
    return true;
}

bool conceal_members(Concealer *concealer, const StructType *type, void *object)
{
    g_autoptr(cJSON) json = struct_json(type, object);

    if (!conceal_record(concealer, json))
        return false;
    struct_clear(type, object);
    struct_init(type, object);
    struct_read_into(type, json, object);
    return true;
}

bool conceal_description(Concealer *concealer, cJSON *description)
{
    return walk((Place){.concealer = concealer, .treatment = AS_DESCRIPTION, .in_plan = true},
                description);
}

GString *conceal_description_text(Concealer *concealer, const char *text, size_t length)
{
    g_autoptr(cJSON) description =
        scan_suspects(text, length) ? json_parse(text, length, "a description", NULL) : NULL;

    if (!description || !conceal_description(concealer, description))
        return NULL;

    GString *out = g_string_new(NULL);
    json_print_to(out, description, JSON_INDENT);
    return g_string_append_c(out, '\n');
}
