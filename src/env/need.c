#include "env/need.h"

#include <string.h>

#include "base/schema.h"
#include "base/text.h"

static const SchemaRow need_schema[] = {
    {"tags", IS_WORDS},         {"no_tags", IS_WORDS},    {"or_tags", IS_TEXT},
    {"version_from", IS_WORDS}, {"version_to", IS_WORDS}, {"sort", IS_NUMBER},
    {"default", IS_TEXT},       {"optional", IS_FLAG},    {0},
};

static char *summarise(const Need *need)
{
    g_autofree char *tags = g_strjoinv(",", need->tags);
    g_autofree char *from = json_join(json_get(need->rules, "version_from"), ".");
    g_autofree char *to = json_join(json_get(need->rules, "version_to"), ".");

    return g_strconcat("\"", need->name, "\" (tags ", tags, *from ? ", version from " : "", from,
                       *to ? ", version to " : "", to, need->source ? ", from " : "",
                       need->source ? need->source : "", ")", NULL);
}

Need *need_new(const cJSON *rules, const cJSON *settings, const char *selector, const char *owner,
               GError **err)
{
    g_autofree char *place = g_strdup_printf("%s: dependency \"%s\"", owner, rules->string);
    g_autofree char *own = json_join(json_get(rules, "tags"), ",");
    bool names_entry = text_after(selector, "soft:") || text_after(selector, "package:");
    g_autofree char *all = g_strjoin(",", own, names_entry ? NULL : selector, NULL);

    if (!schema_check(rules, need_schema, false, place, err))
        return NULL;
    if (!*own) {
        error_set(err, CKX_FAILED, "%s has no \"tags\"", place);
        return NULL;
    }

    Need *need = g_new(Need, 1);
    *need = (Need){.name = rules->string,
                   .owner = owner,
                   .rules = rules,
                   .settings = settings,
                   .base_tags = text_split(own, ","),
                   .tags = text_split(all, ","),
                   .source = names_entry ? g_strdup(selector) : NULL};
    need->summary = summarise(need);
    return need;
}

void need_free(Need *need)
{
    g_strfreev(need->base_tags);
    g_strfreev(need->tags);
    g_free(need->source);
    g_free(need->summary);
    g_free(need);
}

/* Only as many parts as the bound has are compared, so 12.2 is within "to 12". */
static int compare_to_bound(const char *version, const cJSON *bound)
{
    g_autofree char *joined = json_join(bound, ".");
    g_auto(GStrv) have = text_split(version, ".-"), limit = text_split(joined, ".-");

    for (guint i = 0; limit[i]; i++) {
        gint64 a = i < g_strv_length(have) ? g_ascii_strtoll(have[i], NULL, 10) : 0;
        gint64 b = g_ascii_strtoll(limit[i], NULL, 10);
        if (a != b)
            return a < b ? -1 : 1;
    }
    return 0;
}

static bool version_fits(const Need *need, const char *version)
{
    return compare_to_bound(version, json_get(need->rules, "version_from")) >= 0 &&
           compare_to_bound(version, json_get(need->rules, "version_to")) <= 0;
}

static bool other_tags_fit(const Need *need, const cJSON *meta)
{
    g_auto(GStrv) banned = json_words(json_get(need->rules, "no_tags"));
    g_auto(GStrv) groups = text_split(json_text(need->rules, "or_tags"), ";");

    for (char **tag = banned; *tag; tag++) {
        if (meta_has_tags(meta, WORDS(*tag)))
            return false;
    }
    for (char **group = groups; *group; group++) {
        g_auto(GStrv) tags = text_split(*group, ",");
        if (meta_has_tags(meta, AS_WORDS(tags)))
            return true;
    }
    return !*groups;
}

bool need_accepts_env(const Need *need, const Env *env)
{
    return meta_has_tags(env->meta, AS_WORDS(need->tags)) && other_tags_fit(need, env->meta) &&
           version_fits(need, env_version(env)) &&
           (!need->source || text_equal(need->source, env_source(env)));
}

bool need_accepts_provider(const Need *need, Entry *provider)
{
    const char *version = json_text_or(json_get(provider->meta, "customize"), "version", "");
    g_autoptr(Env) promised = env_new("", env_describe(provider, "", version, ""));

    if (!text_equal(provider->module, "soft"))
        return need_accepts_env(need, promised);

    /* A soft entry's version, and so its version tags, are known only once it is detected. */
    for (char **tag = need->tags; *tag; tag++) {
        bool version_tag = (*tag)[0] == 'v' && g_ascii_isdigit((*tag)[1]);
        if (!version_tag && !meta_has_tags(promised->meta, WORDS(*tag)))
            return false;
    }
    return other_tags_fit(need, promised->meta) &&
           (!need->source || text_equal(need->source, env_source(promised)));
}
