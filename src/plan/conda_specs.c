#include "plan/conda_specs.h"

#include "base/words.h"

#define NAME "[A-Za-z0-9_][A-Za-z0-9_.+-]*"

static bool names_file(const char *word)
{
    return g_regex_match_simple("\\.(conda|tar\\.bz2|whl|zip|tar\\.gz|ya?ml|txt|json|lock)$", word,
                                G_REGEX_RAW, 0);
}

bool conda_is_plain(const char *word)
{
    return word && !names_file(word) &&
           g_regex_match_simple("^[A-Za-z0-9_][A-Za-z0-9_.+!-]*\\z", word, G_REGEX_RAW, 0);
}

GStrv conda_specs_read(const char *text, GError **err)
{
    g_auto(GStrv) specs = text_split(text, " \t\n");

    WORDS_EACH (spec, specs) {
        if (names_file(spec) ||
            !g_regex_match_simple("^(" NAME "::)?" NAME "([=<>!~][A-Za-z0-9_.*+!<>=~,|-]+)?$", spec,
                                  G_REGEX_RAW, 0)) {
            error_set(err, CKX_USAGE,
                      "\"%s\" is not a conda spec; write NAME, NAME=VERSION, NAME=VERSION=BUILD or "
                      "CHANNEL::NAME, with spaces only between specs",
                      spec);
            return NULL;
        }
    }
    return g_steal_pointer(&specs);
}
