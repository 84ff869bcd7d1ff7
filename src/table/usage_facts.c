#include "table/usage_facts.h"

#include "base/hash.h"
#include "base/json_print.h"
#include "base/text.h"

#define BLAS_LABEL "BLAS"
#define COMPILERS_LABEL "compilers"
#define DIGEST_SHOWN 12

char *software_version_text(const Software *software)
{
    const char *version = software->version ? software->version : "";
    return software->build ? g_strdup_printf("%s (%s)", version, software->build)
                           : g_strdup(version);
}

static void add_fact(cJSON *facts, GHashTable *index, const char *label, const char *text)
{
    cJSON *before = g_hash_table_lookup(index, label);
    g_autofree char *joined = before ? g_strconcat(before->valuestring, ", ", text, NULL) : NULL;
    cJSON *fact = before ? before : json_set_new(facts, label, cJSON_CreateString(text));

    if (joined)
        cJSON_SetValuestring(fact, joined);
    g_hash_table_insert(index, fact->string, fact);
}

/* One BLAS or compiler takes another's place, so each of those is one fact whatever its name. */
static void add_software(cJSON *facts, GHashTable *index, const Software *software)
{
    g_autofree char *version = software_version_text(software);
    bool by_role = software->role <= ROLE_COMPILER;

    if (by_role && is_sha256(version))
        version[DIGEST_SHOWN] = '\0';

    g_autofree char *text =
        by_role ? g_strconcat(software->name, " ", version, NULL)
                : g_strconcat(software->origin == ORIGIN_FILE ? "file " : "package ",
                              software->name, NULL);
    if (by_role)
        add_fact(facts, index, software->role == ROLE_BLAS ? BLAS_LABEL : COMPILERS_LABEL, text);
    else
        add_fact(facts, index, text, version);
}

static bool is_named(const cJSON *named, const char *sum)
{
    JSON_EACH (file, named) {
        if (text_equal(file->valuestring, sum))
            return true;
    }
    return false;
}

cJSON *usage_facts(const Usage *usage, bool leading, const cJSON *named)
{
    if (!usage)
        return NULL;

    cJSON *facts = cJSON_CreateObject();
    g_autoptr(GHashTable) index = g_hash_table_new(g_str_hash, g_str_equal);
    JSON_EACH (file, !leading && cJSON_IsObject(usage->files) ? usage->files : NULL) {
        g_autofree char *label = g_strconcat("input ", file->string, NULL);
        if (file->valuestring && !is_named(named, file->valuestring))
            add_fact(facts, index, label, file->valuestring);
    }
    LIST_EACH (const Software, software, usage->software) {
        if (software->name && leading == (software->role <= ROLE_FRAMEWORK) &&
            (leading || !is_named(named, software->version)))
            add_software(facts, index, software);
    }
    return facts;
}

bool fact_is_observed(const char *label)
{
    return text_equal(label, BLAS_LABEL) || text_equal(label, COMPILERS_LABEL) ||
           text_after(label, "package ") || text_after(label, "file ") ||
           text_after(label, "input ");
}

bool usage_is_same(const Usage *a, const Usage *b)
{
    if (!a || !b || a->unseen || b->unseen || !json_equal(a->files, b->files) ||
        list_length(a->software) != list_length(b->software))
        return false;
    for (guint i = 0; i < list_length(a->software); i++) {
        if (software_compare(&a->software->pdata[i], &b->software->pdata[i]) != 0)
            return false;
    }
    return true;
}
