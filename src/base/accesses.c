#include "base/accesses.h"

const StructType access_type = STRUCT_TYPE(Access, {FIELD(Access, path)}, {FIELD(Access, kinds)});

static void clear_index(void *accesses)
{
    g_clear_pointer(&((Accesses *)accesses)->by_path, g_hash_table_unref);
}

const StructType accesses_type = {.size = sizeof(Accesses),
                                  .clear = clear_index,
                                  .fields = FIELD_ROWS({FIELD_LIST(Accesses, files, access_type)},
                                                       {FIELD(Accesses, unseen)},
                                                       {FIELD(Accesses, missing_preload)})};

void accesses_add(Accesses *accesses, const char *path, int kinds)
{
    if (!accesses->by_path)
        accesses->by_path = g_hash_table_new(g_str_hash, g_str_equal);

    Access *access = g_hash_table_lookup(accesses->by_path, path);
    if (!access) {
        access = list_add(&accesses->files, access_new());
        g_hash_table_insert(accesses->by_path, access->path = g_strdup(path), access);
    }
    if (kinds & ACCESS_WRITE && (access->kinds & (ACCESS_READ | ACCESS_WRITE)) == ACCESS_READ)
        kinds |= ACCESS_REWRITTEN;
    access->kinds |= kinds;
}

void accesses_miss(Accesses *accesses, const char *format, ...)
{
    va_list arguments;

    if (accesses->unseen)
        return;
    va_start(arguments, format);

    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    accesses->unseen = g_utf8_make_valid(text, -1);
}

void accesses_merge(Accesses *accesses, const Accesses *more, int kinds)
{
    LIST_EACH (const Access, access, more ? more->files : NULL) {
        if (access->path)
            accesses_add(accesses, access->path, access->kinds | kinds);
    }
    if (more && more->unseen)
        accesses_miss(accesses, "%s", more->unseen);
}
