/* Harnesses for what arrives from elsewhere: archives, and a target's messages. */
#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>

#include "archive/import.h"
#include "base/fs_tree.h"
#include "base/text.h"
#include "fuzz.h"
#include "redact/identity.h"
#include "redact/rewrite.h"
#include "redact/secret_filter.h"
#include "target/channel.h"

typedef bool Unpack(Store *store, const ArchiveRequest *request, UnzipResult *result, GError **err);

static bool try_action(Unpack *action, const char *repo)
{
    g_autoptr(Store) store = store_open();
    g_autoptr(ArchiveRequest) request = archive_request_new();
    g_autoptr(UnzipResult) result = unzip_result_new();
    g_autoptr(GError) error = NULL;

    request->repo = repo;
    request->archive = "input";
    return check_outcome(action(store, request, result, &error), &error);
}

static void try_archive(void)
{
    if (!try_action(archive_add_repo, "r")) {
        sandbox_check_only("home/repos/local/");
        return;
    }
    sandbox_check_only("home/repos/");
    fs_remove_tree("home/repos/r", NULL);
    try_action(archive_unzip, "local");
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

static GBytes *read_input(G_GNUC_UNUSED const char *name, void *input, G_GNUC_UNUSED GError **err)
{
    return g_bytes_ref(input);
}

static bool check_rewritten(const Rewritten *file, void *input, G_GNUC_UNUSED GError **err)
{
    size_t size;
    const char *data = g_bytes_get_data(input, &size);

    if (file->content && size && memchr(data, '\0', size) &&
        g_bytes_get_size(file->content) != size)
        finding("binary data changed its length in %s", file->name);
    return true;
}

/* A file that `zip` searches for names and secrets, in each of the places where an entry can have
 * it. */
void fuzz_names(const char *data, size_t size)
{
    g_autoptr(IdentityFilter) identity = identity_filter_new(size % 2);
    g_autoptr(SecretFilter) secrets = secret_filter_new();
    g_autoptr(GBytes) input = g_bytes_new(data, size);
    g_autoptr(GError) error = NULL;
    FileSet files = {WORDS("experiment/e/ckp-1.traces/0/1.cltrace", "experiment/e/sources/1",
                           "experiment/e/recordings/r/journal.jsonl",
                           "experiment/e/recordings/r/outcome.json",
                           "experiment/e/recordings/r/recording.json", "program/p/main.c"),
                     read_input, check_rewritten, input};

    g_autoptr(RewriteAccount) account = rewrite_file_set(
        &files, (TextFilter *[]){secret_filter_base(secrets), identity_filter_base(identity), NULL},
        &error);
    check_outcome(account, &error);
}

void fuzz_channel(const char *data, size_t size)
{
    sandbox_write("input", data, size);

    g_autoptr(Channel) channel = channel_new(open("input", O_RDONLY | O_CLOEXEC),
                                             open("/dev/null", O_WRONLY | O_CLOEXEC), -1, "target");
    for (bool more = true; more;) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Message) message = channel_receive(channel, &error);
        more = check_outcome(message, &error);
    }
}
