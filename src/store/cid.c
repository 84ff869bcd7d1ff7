#include "store/cid.h"

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"

#define ALIAS_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_@.' -"
#define MAX_ALIAS_LENGTH 200

static char *part_or_all(const char *part)
{
    return text_is_empty(part) ? NULL : g_strdup(part);
}

Cid *cid_new(const char *repo, const char *module, const char *entry)
{
    Cid *cid = g_new(Cid, 1);
    *cid = (Cid){part_or_all(repo), part_or_all(module), part_or_all(entry)};
    return cid;
}

void cid_free(Cid *cid)
{
    g_free(cid->repo);
    g_free(cid->module);
    g_free(cid->entry);
    g_free(cid);
}

Cid *cid_parse(const char *text, GError **err)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 4);
    guint count = g_strv_length(parts);
    bool valid = count >= 1 && count <= 3;

    for (guint i = 0; i < count; i++)
        valid = valid && parts[i][0] != '.' && !strchr(parts[i], '/');
    if (!valid) {
        error_set(err, CKX_USAGE,
                  "\"%s\" is not an entry's name: expected [REPO:]MODULE:ENTRY, with no / and no "
                  "part that starts with a dot",
                  text);
        return NULL;
    }
    return count == 3 ? cid_new(parts[0], parts[1], parts[2]) : cid_new(NULL, parts[0], parts[1]);
}

char *cid_text(const Cid *cid)
{
    return g_strconcat(cid->repo ? cid->repo : "", cid->repo ? ":" : "",
                       cid->module ? cid->module : "*", ":", cid->entry ? cid->entry : "*", NULL);
}

bool cid_part_is_pattern(const char *part)
{
    return !part || strpbrk(part, "*?");
}

bool cid_part_matches(const char *part, const char *alias, const char *uid)
{
    if (!part)
        return true;
    if (cid_part_is_pattern(part))
        return fnmatch(part, alias, FNM_NOESCAPE) == 0;
    return text_equal(part, alias) || (uid && g_ascii_strcasecmp(part, uid) == 0);
}

bool alias_check(const char *alias, GError **err)
{
    size_t length = alias ? strlen(alias) : 0;

    if (!length)
        return fail_usage(err, "a name is missing");
    if (length > MAX_ALIAS_LENGTH)
        return fail_usage(err, "a name may have at most %d characters", MAX_ALIAS_LENGTH);
    if (alias[strspn(alias, ALIAS_LETTERS)] || strchr(". ", alias[0]) || alias[length - 1] == ' ')
        return fail_usage(err,
                          "\"%s\" cannot be a name: use ASCII letters, digits, spaces and _@.'- "
                          "with no dot or space first and no space last",
                          alias);
    return true;
}

char *alias_from_text(const char *text)
{
    GString *alias = g_string_new(NULL);

    for (; *text && alias->len < 40; text++) {
        if (g_ascii_isalnum(*text) || (alias->len && strchr("_.", *text)))
            g_string_append_c(alias, *text);
        else if (alias->len && alias->str[alias->len - 1] != '-')
            g_string_append_c(alias, '-');
    }
    if (alias->len && alias->str[alias->len - 1] == '-')
        g_string_truncate(alias, alias->len - 1);
    if (!alias->len)
        g_string_append(alias, "unnamed");
    return g_string_free(alias, false);
}
