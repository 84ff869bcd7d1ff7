#include "probe/cpu/profiler/names.h"

#include <libiberty/demangle.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/words.h"

const char *name_intern(const char *name)
{
    static GStringChunk *names;

    if (!names)
        names = g_string_chunk_new(65536);
    return g_string_chunk_insert_const(names, name);
}

static char *rewritten(const char *text, const char *pattern, const char *replacement)
{
    static GHashTable *compiled;

    if (!compiled)
        compiled = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(compiled, pattern))
        g_hash_table_insert(compiled, (void *)pattern, g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
    return g_regex_replace(g_hash_table_lookup(compiled, pattern), text, -1, 0, replacement, 0,
                           NULL);
}

const char *name_of_symbol(const char *symbol)
{
    /* Compilers make specialised copies of a function, and split off its cold parts. */
    g_autofree char *plain = rewritten(symbol,
                                       "(\\.(cold|constprop|isra|part|lto_priv|llvm|localalias|"
                                       "specialized|__uniq)(\\.\\d+)?)+$|@.*",
                                       "");
    char *readable = rust_demangle(plain, DMGL_NO_OPTS);

    readable = readable ? readable : cplus_demangle_v3(plain, DMGL_NO_OPTS);

    /* Debugging information has neither of these. */
    g_autofree char *name =
        rewritten(readable ? readable : plain, "\\(anonymous namespace\\)::|\\[abi:\\w+\\]", "");
    free(readable);
    return name_intern(name);
}

const char *name_of_generated(const char *text)
{
    /* Folders, lines and tiers differ between revisions and runs. */
    g_autofree char *python = rewritten(text, "^py::([^:]*):(?:.*/)?(.*)$", "\\1 (\\2)"),
                    *node = rewritten(python,
                                      "^(?:JS|LazyCompile|Function|Script|Eval):[~^+*]?'?(.*?) "
                                      "(?:.*/)?([^/]*?)(?::\\d+)*$",
                                      "\\1 (\\2)");
    g_autofree char *name = rewritten(node, "^ \\(", "<anonymous> (");
    return name_intern(g_strstrip(name));
}
