/* Harnesses for what arrives from elsewhere: archives, and a target's messages. */
#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>

#include "base/fs.h"
#include "fuzz.h"
#include "run/target/channel.h"
#include "share/request.h"
#include "share/secrets.h"

static bool try_action(ShareAction *action, const char *repo)
{
    g_autoptr(Store) store = store_open();
    g_autoptr(cJSON) request = cJSON_CreateObject(), result = cJSON_CreateObject();
    g_autoptr(GError) error = NULL;

    json_set_text(request, "repo", repo);
    json_set_text(request, "archive", "input");
    return check_outcome(action(store, request, result, &error), &error);
}

static void try_archive(void)
{
    if (!try_action(share_add_zip, "r")) {
        sandbox_check_only("home/repos/local/");
        return;
    }
    sandbox_check_only("home/repos/");
    fs_remove_tree("home/repos/r", NULL);
    try_action(share_unzip, "local");
    sandbox_check_only("home/repos/local/");
}

/* The archive's own bytes. */
void fuzz_zip(const char *data, size_t size)
{
    sandbox_write("input", data, size);
    try_archive();
}

static void add_member(const char *name, const char *data, size_t size, void *zip)
{
    struct archive_entry *header = archive_entry_new();

    archive_entry_set_pathname(header, name);
    archive_entry_set_mode(header, AE_IFREG | 0644);
    archive_entry_set_size(header, (la_int64_t)size);
    if (*name && archive_write_header(zip, header) == ARCHIVE_OK)
        archive_write_data(zip, data, size);
    archive_entry_free(header);
}

/* A sound zip of any names and contents, which random bytes would never get past the CRCs. */
void fuzz_members(const char *data, size_t size)
{
    struct archive *zip = archive_write_new();

    archive_write_set_format_zip(zip);
    archive_write_zip_set_compression_store(zip);
    if (archive_write_open_filename(zip, "input") != ARCHIVE_OK)
        finding("cannot write the archive");
    parts_each(data, size, add_member, zip);
    archive_write_free(zip);
    try_archive();
}

/* A file that `zip --anonymous` searches for names. */
void fuzz_secrets(const char *data, size_t size)
{
    g_autoptr(Secrets) secrets = secrets_new();

    secrets_learn(secrets, data, size, size % 2);

    GString *changed = secrets_remove(secrets, data, size, size % 2);
    if (changed)
        g_string_free(changed, true);
}

void fuzz_channel(const char *data, size_t size)
{
    sandbox_write("input", data, size);

    g_autoptr(Channel) channel = channel_new(open("input", O_RDONLY | O_CLOEXEC),
                                             open("/dev/null", O_WRONLY | O_CLOEXEC), -1, "target");
    for (bool more = true; more;) {
        g_autoptr(GError) error = NULL;
        const char *file;
        g_autoptr(cJSON) message = channel_receive(channel, &file, &error);
        more = check_outcome(message, &error);
    }
}
