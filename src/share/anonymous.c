#include "share/anonymous.h"

#include <string.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "base/notice.h"
#include "base/text.h"
#include "record/checksums.h"
#include "share/secrets.h"

/* A file comes after all those whose hashes it may hold. */
typedef enum { STAGE_SOURCE, STAGE_RECORD, STAGE_OUTCOME, STAGES } Stage;

typedef struct {
    const ZipContents *from;
    ZipContents *to;
    Secrets *secrets;
    const char *scratch;
    guint written, sources_changed, compressed;
} Anonymiser;

static Stage stage_of(const char *name)
{
    if (g_regex_match_simple("(^|/)experiment/[^/]+/recordings/[^/]+/outcome\\.json$", name, 0, 0))
        return STAGE_OUTCOME;
    if (g_regex_match_simple("(^|/)(experiment/[^/]+/(?!sources/)|\\.cm/|\\.ckr\\.json$)", name, 0,
                             0))
        return STAGE_RECORD;
    return STAGE_SOURCE;
}

static GBytes *read_member(const ZipContents *contents, const char *name, GError **err)
{
    const char *text = zip_contents_text(contents, name);
    g_autoptr(GMappedFile) file =
        text ? NULL : g_mapped_file_new(zip_contents_path(contents, name), false, err);

    if (text)
        return g_bytes_new(text, strlen(text));
    if (!file)
        return NULL;
    if (g_mapped_file_get_length(file) > G_MAXINT) {
        error_set(err, CKX_FAILED, "%s is too large to be made anonymous: the limit is 2 GiB",
                  name);
        return NULL;
    }
    return g_mapped_file_get_length(file) ? g_mapped_file_get_bytes(file)
                                          : g_bytes_new_static("", 0);
}

static const char *text_of(GBytes *bytes)
{
    return g_bytes_get_size(bytes) ? g_bytes_get_data(bytes, NULL) : "";
}

/* gzip, zip, xz, zstd, and a git pack. */
static bool is_compressed(GBytes *bytes)
{
    for (const char *const *magic =
             WORDS("\x1f\x8b", "PK\3\4", "\3757zXZ", "\x28\xb5\x2f\xfd", "PACK");
         *magic; magic++) {
        if (g_bytes_get_size(bytes) > strlen(*magic) &&
            !memcmp(text_of(bytes), *magic, strlen(*magic)) &&
            memchr(text_of(bytes), '\0', g_bytes_get_size(bytes)))
            return true;
    }
    return false;
}

/* An outcome has a checksum of itself. One that was wrong before stays wrong. */
static void reseal(GBytes *before, GString *after)
{
    g_autoptr(cJSON) old = json_parse(text_of(before), g_bytes_get_size(before), "", NULL);
    g_autoptr(cJSON) new = json_parse(after->str, after->len, "", NULL);

    json_remove(old, CHECKSUMS_KEY);
    json_remove(new, CHECKSUMS_KEY);

    g_autofree char *old_sum = old ? hash_json(old) : NULL, *new_sum = new ? hash_json(new) : NULL;
    if (old_sum && new_sum)
        g_string_replace(after, old_sum, new_sum, 1);
}

static char *write_changed(Anonymiser *anonymiser, const char *name, GBytes *before, GString *after,
                           GError **err)
{
    g_autofree char *path = g_strdup_printf("%s/%u", anonymiser->scratch, anonymiser->written++);
    const char *original = zip_contents_path(anonymiser->from, name);

    if (stage_of(name) == STAGE_OUTCOME)
        reseal(before, after);

    g_autofree char *old_sum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, before);
    g_autofree char *new_sum =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)after->str, after->len);
    secrets_add_hash(anonymiser->secrets, old_sum, new_sum);
    anonymiser->sources_changed += stage_of(name) == STAGE_SOURCE;
    if (!fs_write(path, after->str, after->len, FS_DERIVED, err))
        return NULL;
    if (original && fs_is_program(original))
        chmod(path, 0755);
    return g_steal_pointer(&path);
}

static bool carry_over(Anonymiser *anonymiser, const char *name, GError **err)
{
    g_autoptr(GBytes) bytes = read_member(anonymiser->from, name, err);
    g_autoptr(GString) changed =
        bytes ? secrets_remove(anonymiser->secrets, text_of(bytes), g_bytes_get_size(bytes),
                               stage_of(name) != STAGE_SOURCE)
              : NULL;
    g_autofree char *path = changed ? write_changed(anonymiser, name, bytes, changed, err) : NULL;

    if (!bytes || (changed && !path))
        return false;
    anonymiser->compressed += is_compressed(bytes);

    g_autoptr(GString) renamed = secrets_remove(anonymiser->secrets, name, strlen(name), false);
    const char *text = zip_contents_text(anonymiser->from, name);
    if (text && !path)
        zip_contents_add_text(anonymiser->to, renamed ? renamed->str : name, text);
    else
        zip_contents_add_file(anonymiser->to, renamed ? renamed->str : name,
                              path ? path : zip_contents_path(anonymiser->from, name));
    return interrupt_check(err);
}

/* Records go first: they say which words are names, and a recording's id salts the new ids. */
static bool learn(const Anonymiser *anonymiser, const char *const *names, GError **err)
{
    for (int pass = 0; pass < 3; pass++) {
        for (const char *const *name = names; *name; name++) {
            bool is_record = stage_of(*name) != STAGE_SOURCE;
            if (pass != (g_str_has_suffix(*name, "/recording.json") ? 0 : is_record ? 1 : 2))
                continue;

            g_autoptr(GBytes) bytes = read_member(anonymiser->from, *name, err);
            if (!bytes || !interrupt_check(err))
                return false;
            secrets_learn(anonymiser->secrets, text_of(bytes), g_bytes_get_size(bytes), is_record);
        }
    }
    return true;
}

ZipContents *anonymise(const ZipContents *contents, const char *scratch, GError **err)
{
    g_autoptr(Secrets) secrets = secrets_new();
    g_autoptr(ZipContents) result = zip_contents_new();
    g_autofree const char **names = zip_contents_names(contents);
    Anonymiser anonymiser = {
        .from = contents, .to = result, .secrets = secrets, .scratch = scratch};

    if (!learn(&anonymiser, names, err))
        return NULL;
    for (Stage stage = STAGE_SOURCE; stage < STAGES; stage++) {
        for (const char **name = names; *name; name++) {
            if (stage_of(*name) == stage && !carry_over(&anonymiser, *name, err))
                return NULL;
        }
    }
    if (anonymiser.sources_changed)
        warn("names or home paths were replaced in %u source or input file%s; replay the archive "
             "to see that it still works",
             anonymiser.sources_changed, text_plural(anonymiser.sources_changed));
    if (anonymiser.compressed)
        warn("ckx cannot look for names inside compressed files or git revisions, and the archive "
             "has %u",
             anonymiser.compressed);
    return g_steal_pointer(&result);
}
