#include "plan/space.h"

#include <math.h>
#include <string.h>

#include "base/fields.h"
#include "base/random.h"
#include "base/text.h"
#include "plan/levels.h"

/* With many more, one harmful flag spoils nearly every sample, and a winner is slow to reduce. */
#define FLAGS_DRAWN_FROM_A_GROUP 8.0
#define MAX_CHOICES 100000
#define MAX_LISTS 1000
#define MAX_NESTING 8
#define VALUES_OF_A_CK_RANGE 16

typedef struct {
    cJSON *space;
    SpaceLookup *look_up;
    void *data;
    int choices, lists, depth;
} Reader;

static bool add_dimension(Reader *reader, GPtrArray *group, cJSON *choices, GError **err)
{
    cJSON *dimension = json_push_object(reader->space);

    json_set(dimension, "choices", choices);
    g_ptr_array_add(group, dimension);
    reader->choices += json_length(choices);
    return reader->choices <= MAX_CHOICES ||
           fail(err, "a space may have at most %d flags and values", MAX_CHOICES);
}

static void share_chances(const GPtrArray *group)
{
    LIST_EACH (cJSON, dimension, group)
        json_set_number(dimension, "chance", fmin(0.5, FLAGS_DRAWN_FROM_A_GROUP / group->len));
}

/* -O{2,3} gives -O2 and -O3. */
static cJSON *expand_pattern(const char *pattern, GError **err)
{
    const char *open = strpbrk(pattern, "{}"), *close = open ? strpbrk(open + 1, "{}") : NULL;

    if (!open)
        return json_from_words(WORDS(pattern));
    if (*open != '{' || !close || *close != '}' || strpbrk(close + 1, "{}") || close == open + 1) {
        error_set(err, CKX_FAILED, "%s: a flag may have one pair of braces, as in -O{2,3}",
                  pattern);
        return NULL;
    }

    g_autofree char *inside = g_strndup(open + 1, close - open - 1);
    g_auto(GStrv) values = levels_split(inside, err);
    cJSON *choices = values ? cJSON_CreateArray() : NULL;
    for (char **value = values; value && *value; value++)
        json_push_format(choices, "%.*s%s%s", (int)(open - pattern), pattern, *value, close + 1);
    return choices;
}

/* Where CK does not know a parameter's range it gives 0 to 0, which is nothing to search. */
static cJSON *ck_choices(const cJSON *flag)
{
    double start = json_number(flag, "explore_start"), step = json_number(flag, "explore_step");
    double steps = floor((json_number(flag, "explore_stop") - start) / step);
    int count = isfinite(steps) && steps >= 1 ? (int)fmin(steps + 1, VALUES_OF_A_CK_RANGE) : 0;
    g_auto(GStrv) listed = json_words(json_get(flag, "choice"));
    cJSON *choices = cJSON_CreateArray();

    for (char **choice = listed; *choice; choice++) {
        if (**choice)
            json_push_text(choices, *choice);
    }
    for (int i = 0; i < count; i++)
        json_push_format(choices, "%s%.15g", json_text_or(flag, "explore_prefix", ""),
                         start + step * round(steps * i / (count - 1)));
    return choices;
}

/* The flags that CK never omits, such as the -O level, are a group of their own. */
static bool read_ck_description(Reader *reader, const cJSON *description, GError **err)
{
    g_autoptr(GPtrArray) flags = g_ptr_array_new(), basic = g_ptr_array_new(),
                         others = g_ptr_array_new();

    JSON_EACH (flag, description)
        g_ptr_array_add(flags, flag);
    g_ptr_array_sort(flags, json_compare_sort_keys);
    LIST_EACH (const cJSON, flag, flags) {
        g_autoptr(cJSON) choices = ck_choices(flag);
        if (json_first(choices) &&
            !add_dimension(reader, json_yes(flag, "can_omit") ? others : basic,
                           g_steal_pointer(&choices), err))
            return false;
    }
    share_chances(basic);
    share_chances(others);
    return true;
}

static bool read_group(Reader *reader, const cJSON *given, GError **err);

static bool read_named(Reader *reader, const char *name, GError **err)
{
    g_autoptr(cJSON) found = reader->look_up(name, reader->data, err);

    return found &&
           ((cJSON_IsObject(found) ? read_ck_description : read_group)(reader, found, err) ||
            fail_in(err, "%s: ", name));
}

static bool read_words(Reader *reader, const char *text, GPtrArray *group, GError **err)
{
    g_auto(GStrv) words = NULL;

    if (text[strspn(text, " \t\r\n")] && !g_shell_parse_argv(text, NULL, &words, NULL))
        return fail(err, "`%s` has an unclosed quote", text);
    for (char **word = words; word && *word; word++) {
        bool is_flag = **word == '-' || strpbrk(*word, "={} ");
        cJSON *choices = is_flag ? expand_pattern(*word, err) : NULL;
        if (is_flag ? !choices || !add_dimension(reader, group, choices, err)
                    : !read_named(reader, *word, err))
            return false;
    }
    return true;
}

static bool read_group(Reader *reader, const cJSON *given, GError **err)
{
    g_autoptr(GPtrArray) group = g_ptr_array_new();

    if (++reader->depth > MAX_NESTING || ++reader->lists > MAX_LISTS)
        return fail(err, "it names itself, or has over %d lists or %d levels of them", MAX_LISTS,
                    MAX_NESTING);
    if (!cJSON_IsString(given) && !cJSON_IsArray(given))
        return fail(err, "a space is made of strings, and lists of them");
    if (cJSON_IsString(given) && !read_words(reader, given->valuestring, group, err))
        return false;
    JSON_EACH (item, given) {
        if (cJSON_IsString(item) ? !read_words(reader, item->valuestring, group, err)
                                 : !read_group(reader, item, err))
            return false;
    }
    share_chances(group);
    reader->depth--;
    return true;
}

cJSON *space_read(const cJSON *given, SpaceLookup *look_up, void *data, GError **err)
{
    g_autoptr(cJSON) space = cJSON_CreateArray();

    if (read_group(&(Reader){.space = space, .look_up = look_up, .data = data}, given, err) &&
        (json_first(space) || fail(err, "there are no flags to choose from")))
        return g_steal_pointer(&space);
    g_prefix_error(err, "search: ");
    return NULL;
}

cJSON *space_draw(const cJSON *space, int seed, int number)
{
    uint64_t start = (uint64_t)seed << 32 | (uint32_t)number, state = random_next(&start);
    cJSON *flags = cJSON_CreateArray();

    JSON_EACH (dimension, space) {
        const cJSON *choices = json_get(dimension, "choices");
        if (ldexp((double)random_next(&state), -64) >= json_number(dimension, "chance"))
            continue;

        const char *flag = cJSON_GetStringValue(
            cJSON_GetArrayItem(choices, (int)random_below(&state, json_length(choices))));
        if (!text_is_empty(flag))
            json_push_unique(flags, flag);
    }
    return flags;
}
