/*
 * A filter takes something out of what is shared. It is shown all the texts first, and is then
 * asked for each again. Filters come as a list that ends with NULL, and apply in its order.
 */
#pragma once

#include "base/json.h"
#include "redact/roles.h"

typedef struct {
    FileRole role;
    const char *data; /* any bytes, with no NUL after them */
    size_t length;
} Text;

typedef struct TextFilter TextFilter;
struct TextFilter {
    /* Headers come first, and the user's files only if it changes those. May be NULL. */
    void (*learn)(TextFilter *filter, Text text);
    /* NULL if nothing changes. JSON must stay JSON, and binary data keep its length. */
    GString *(*apply)(TextFilter *filter, Text text);
    /* Whether it applies to sources and inputs. If not, it may have the next two. */
    bool changes_users_files;
    /* After `learn`: a name that such files know each other by. True if it would have changed. */
    bool (*spare_name)(TextFilter *filter, const char *name);
    /* Whether it would have changed this file. */
    bool (*finds)(TextFilter *filter, Text text);
    /* Whether a RewriteAccount has such files as `with_secrets`, or else as `unchanged`. */
    bool is_for_secrets;
    /* As `apply`, for a record's copy of an entry's description. May be NULL. */
    GString *(*apply_to_description)(TextFilter *filter, Text text);
};

void filters_learn(TextFilter *const *filters, Text text);
void filters_learn_json(TextFilter *const *filters, FileRole role, const cJSON *document);
/* NULL if nothing changes. */
GString *filters_apply(TextFilter *const *filters, Text text);
