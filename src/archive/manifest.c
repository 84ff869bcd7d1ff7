#include "archive/manifest.h"

#include <string.h>

#include "archive/member.h"
#include "base/text.h"

#define SUM_DIGITS 64
#define NAME_OFFSET (SUM_DIGITS + 2)
#define REMEDY "; if the archive was changed on purpose, delete " MANIFEST_NAME " from it"

static int compare_names(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
    return strcmp(a, b);
}

/* libarchive composes the accents in the names that it reads. */
static char *comparable(const char *name, size_t length)
{
    g_autofree char *copy = g_strndup(name, length);
    return g_str_is_ascii(copy) ? g_steal_pointer(&copy)
                                : g_utf8_normalize(copy, -1, G_NORMALIZE_NFC);
}

static bool add_line(Manifest *manifest, const char *line, size_t length)
{
    if (length <= NAME_OFFSET || length > NAME_OFFSET + MEMBER_MAX_NAME ||
        strspn(line, "0123456789abcdef") != SUM_DIGITS ||
        !g_utf8_validate(line, (gssize)length, NULL))
        return false;
    g_tree_insert(manifest, comparable(line + NAME_OFFSET, length - NAME_OFFSET),
                  g_strndup(line, SUM_DIGITS));
    return true;
}

Manifest *manifest_parse(const char *text, GError **err)
{
    Manifest *manifest = g_tree_new_full(compare_names, NULL, g_free, g_free);

    for (int number = 1; *text; number++) {
        size_t length = strcspn(text, "\r\n");
        if (number > ARCHIVE_MAX_MEMBERS || !add_line(manifest, text, length)) {
            error_set(err, CKX_FAILED, "line %d is not a member's SHA-256 and name", number);
            g_tree_unref(manifest);
            return NULL;
        }
        text += length + strspn(text + length, "\r\n");
    }
    return manifest;
}

bool manifest_check(Manifest *manifest, const char *name, const char *sha256, GError **err)
{
    g_autofree char *key = comparable(name, strlen(name));
    const char *listed = g_tree_lookup(manifest, key);

    if (!listed)
        return fail(err, "it is not in the archive's list of checksums" REMEDY);
    if (!text_equal(listed, sha256))
        return fail(err, "its SHA-256 checksum does not match" REMEDY);
    return g_tree_remove(manifest, key);
}

bool manifest_check_all_seen(Manifest *manifest, GError **err)
{
    GTreeNode *missing = g_tree_node_first(manifest);

    return !missing || fail(err, "%s: it has a checksum but is missing" REMEDY,
                            (const char *)g_tree_node_key(missing));
}
