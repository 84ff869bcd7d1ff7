#include "cli/cmd_archive.h"

#include <string.h>

#include "base/notice.h"
#include "base/shell.h"
#include "base/text.h"
#include "bundle/lacking.h"
#include "cli/options.h"
#include "replay/replay.h"
#include "store/archive_protocol.h"
#include "target/dispatch.h"

#define DEFAULT_ARCHIVE "ckr.zip"
#define ENTRIES_LISTED 20

typedef struct {
    char *archive_name, *zip;
} ArchiveArgs;

static const OptionGroup zip_options = {
    "The archive",
    OPTIONS({OPTION(ArchiveArgs, archive_name), OPT_TEXT, "FILE", "Write this file (ckr.zip)."},
            {"overwrite", OPT_FLAG, NULL, "Replace the file if it exists."},
            {"anonymous", OPT_FLAG, NULL,
             "Replace host names, user names and home paths in sources and inputs too. With =no, "
             "keep them everywhere."}),
};

static const OptionGroup unzip_options = {
    "The archive",
    OPTIONS({OPTION(ArchiveArgs, zip), OPT_TEXT, "FILE", "Read this file."},
            {"trust", OPT_FLAG, NULL, "Let entries that can be run into a trusted repo."}),
};

static void say_list(Invocation *call, const char *heading, const GPtrArray *items)
{
    int listed = 0;

    if (heading && list_length(items))
        say(call, "%s", heading);
    LIST_EACH (const char, item, items) {
        if (listed++ < ENTRIES_LISTED)
            say(call, "  %s", item);
    }
    if (listed > ENTRIES_LISTED)
        say(call, "  and %d more", listed - ENTRIES_LISTED);
}

static void say_entries(Invocation *call, const char *verb, const GPtrArray *entries, gint64 bytes,
                        const char *where, const char *place)
{
    guint count = list_length(entries);
    g_autofree char *size = g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);

    say(call, "%s %u %s (%s unpacked) %s%s", verb, count, count == 1 ? "entry" : "entries", size,
        where, place);
    say_list(call, NULL, entries);
}

static ArchiveRequest *new_request(const Invocation *call, const char *archive, GError **err)
{
    if (text_is_empty(archive) || !g_utf8_validate(archive, -1, NULL)) {
        error_set(err, CKX_USAGE, "the archive needs a file name, in UTF-8");
        return NULL;
    }

    ArchiveRequest *request = archive_request_read(call->options);
    request->archive = archive;
    return request;
}

void warn_of_secrets_in(const GPtrArray *files)
{
    g_autofree char *list = texts_briefly(files);

    if (*list)
        warn("these files of yours seem to hold a secret, and ckx never changes them: %s", list);
}

static const struct {
    const char *kind;
    Maybe large;
    const char *what, *remedy;
} lacks[] = {
    {"file", MAYBE_NO, "lacks what its commands name",
     "Record it with --include=FILE, or a replay needs --bind=NAME=PATH"},
    {"file", MAYBE_YES, "has only the hash of large files",
     "Record them with --include=FILE, or a replay needs --bind=NAME=PATH"},
    {"outside", MAYBE_UNKNOWN, "lacks what its entries name outside themselves",
     "A replay uses what is at those paths, or --bind=NAME=PATH"},
    {"download", MAYBE_UNKNOWN, "has only the address of what its packages download",
     "A replay needs the network, or --bind=NAME=PATH"},
    {"revisions", MAYBE_UNKNOWN, "only names the commits that it compares",
     "A replay needs a clone of the project, with --bind=revisions=DIR"},
};

static void warn_of_lacking(const char *cid, const cJSON *files)
{
    for (size_t i = 0; i < G_N_ELEMENTS(lacks); i++) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        JSON_EACH (file, files) {
            if (!text_equal(json_text(file, "kind"), lacks[i].kind) || json_yes(file, "withheld") ||
                lacks[i].large == (json_yes(file, "large") ? MAYBE_NO : MAYBE_YES))
                continue;
            JSON_EACH (commit, json_get(file, "commits"))
                g_ptr_array_add(names, commit->valuestring);
            if (!json_get(file, "commits"))
                g_ptr_array_add(names, file->string);
        }

        g_autofree char *list = texts_briefly(names);
        if (*list)
            warn("%s %s: %s. %s", cid, lacks[i].what, list, lacks[i].remedy);
    }
}

/* An older record's private files leave only with the archive, whose replay then lacks them. */
static void add_taken_out(cJSON *files, const Entry *entry, const GPtrArray *left_out)
{
    g_autofree char *start = g_strconcat("experiment:", entry->name, ": ", NULL);

    LIST_EACH (const char, label, left_out) {
        const char *name = text_after(label, start);
        if (!name)
            continue;

        const char *slash = strchr(name, '/');
        bool in_entry = slash && memchr(name, ':', slash - name);
        json_set_bool(lacking_add(files, in_entry ? slash + 1 : name, "file"), "withheld", true);
    }
}

/* What a record withheld joins the files that were left out, for the terminal. */
static void note_what_is_lacking(Invocation *call, ZipResult *zip)
{
    cJSON *all = json_object_in(call->result, "lacking");

    LIST_EACH (const char, cid, zip->entries) {
        g_autoptr(Entry) entry = strstr(cid, ":experiment:")
                                     ? store_find_in(call->store, "experiment", cid, NULL)
                                     : NULL;
        g_autoptr(cJSON) files = entry ? replay_lacking_files(entry) : NULL;
        if (entry && dispatch_is_awaited(entry))
            warn("%s lacks the runs that its targets have yet to make; see `ckx status %s`", cid,
                 shell_quoted(cid));
        warn_of_lacking(cid, files);
        JSON_EACH (file, files) {
            if (json_yes(file, "withheld"))
                list_add(&zip->left_out, g_strdup_printf("%s: %s", cid, file->string));
        }
        if (entry)
            add_taken_out(files, entry, zip->left_out);
        if (json_first(files))
            json_set_new(all, cid, g_steal_pointer(&files));
    }
}

static void add_count(GString *line, int count, const char *one, const char *several)
{
    if (count)
        g_string_append_printf(line, "%s%d %s", line->len ? "; " : ", with ", count,
                               count == 1 ? one : several);
}

static void say_contents(Invocation *call, const ZipResult *zip)
{
    g_autoptr(GString) kinds = g_string_new(NULL);

    add_count(kinds, zip->contents.recordings, "recording", "recordings");
    add_count(kinds, zip->contents.traces, "trace", "traces");
    add_count(kinds, zip->contents.run_files, "kept file", "kept files");
    add_count(kinds, zip->contents.kept, "recorded source, input or output",
              "recorded sources, inputs and outputs");
    add_count(kinds, zip->contents.own, "file of your own", "files of your own");
    say(call, "Inside: %d files%s.", zip->files, kinds->str);
    say_list(call, "Left out, as private or untracked:", zip->left_out);
    say_list(call, "These look private, and are inside:", zip->private);
    if (zip->secrets_removed_from)
        say(call,
            "Secrets are replaced by placeholders in %d file%s; the entries here still have them.",
            zip->secrets_removed_from, text_plural(zip->secrets_removed_from));
    if (zip->run_files_unsearched)
        say(call, "Not searched for secrets or names: %d kept file%s, compressed or in UTF-16.",
            zip->run_files_unsearched, text_plural(zip->run_files_unsearched));
    warn_of_secrets_in(zip->with_secrets);
}

static void say_anonymity(Invocation *call, const ZipResult *zip)
{
    int sources = zip->sources_changed, compressed = zip->compressed;
    bool everywhere = zip->anonymous == ANONYMOUS_EVERYWHERE;

    if (zip->anonymous == ANONYMOUS_NOWHERE) {
        say(call, "Host names, user names and home paths are kept.");
        if (compressed)
            say(call, "Not searched for secrets: %d compressed file%s.", compressed,
                text_plural(compressed));
        return;
    }
    say(call, "Host names, user names and home paths are replaced%s.",
        everywhere ? "" : " in what ckx wrote");
    say_list(call, "So these entries have new names:", zip->renamed);
    say_list(call, "These sources and inputs still hold such a name; --anonymous rewrites them:",
             zip->unchanged);
    if (sources)
        warn("names or home paths were replaced in %d source or input file%s; replay the archive "
             "to see that it still works",
             sources, text_plural(sources));
    if (compressed && everywhere)
        warn("ckx cannot look for names inside compressed files or git revisions, and the archive "
             "has %d",
             compressed);
    else if (compressed)
        say(call,
            "Not searched for them or for secrets: %d compressed file%s, such as git revisions.",
            compressed, text_plural(compressed));
}

static bool cmd_zip(Invocation *call, GError **err)
{
    const ArchiveArgs *args = options_of(call, &zip_options);
    const char *archive = args->archive_name ? args->archive_name : DEFAULT_ARCHIVE;
    g_autoptr(ArchiveRequest) request = new_request(call, archive, err);

    if (!request)
        return false;
    LIST_EACH (const char, operand, call->operands)
        list_add(&request->cids, g_strdup(operand));
    dispatch_gather_home(call->store);

    g_autoptr(ZipResult) zip = archive_ask_zip(request, err);
    if (!zip)
        return false;
    take_result(call, zip_result_json(zip));
    note_what_is_lacking(call, zip);
    say_entries(call, "Zipped", zip->entries, zip->bytes, "into ", archive);
    say_contents(call, zip);
    say_anonymity(call, zip);
    return true;
}

static bool import(Invocation *call, const char *action, const char *repo, const char *archive,
                   GError **err)
{
    g_autoptr(ArchiveRequest) request = new_request(call, archive, err);

    if (!request)
        return false;
    request->repo = repo;

    g_autoptr(UnzipResult) unzip = archive_ask_unzip(action, request, err);
    if (!unzip)
        return false;
    take_result(call, unzip_result_json(unzip));
    say_entries(call, "Imported", unzip->entries, unzip->bytes, "into repo:", unzip->repo);
    return true;
}

static bool cmd_unzip(Invocation *call, GError **err)
{
    const ArchiveArgs *args = options_of(call, &unzip_options);
    const char *repo = NULL, *archive = args->zip;

    for (guint i = 0; i < call->operands->len; i++) {
        const char *operand = call->operands->pdata[i], *name = text_after(operand, "repo:");
        if (name ? repo : archive)
            return fail_usage(err, "unzip takes one archive and at most one repo:NAME");
        repo = name ? name : repo;
        archive = name ? archive : operand;
    }
    if (!archive)
        return fail_usage(err, "usage: ckx unzip [repo:NAME] FILE, or --zip=FILE");
    return import(call, "unzip", repo, archive, err);
}

bool unzip_as_repo(Invocation *call, const char *name, const char *archive, GError **err)
{
    return import(call, "add_zip", name, archive, err) && identify_new_repo(call, name, err);
}

const Command zip_command = {
    .name = "zip",
    .operands = "CID ... | repo:NAME",
    .summary = "Pack entries, or a whole repo, into an archive",
    .description = "The archive has CK's layout and a SHA-256 of every file. The same entries "
                   "give the same bytes. What ckx wrote loses its host names, user names and home "
                   "paths, and keys and .env files stay behind.",
    .example = "ckx zip 'local:experiment:original*' --archive_name=original.zip",
    .fewest_operands = 1,
    .most_operands = -1,
    .groups = GROUPS(&zip_options, &filter_options),
    .run = cmd_zip,
};

const Command unzip_command = {
    .name = "unzip",
    .operands = "[repo:NAME] [FILE]",
    .summary = "Add an archive's entries to a repo",
    .description = "Adds all of them or none to the repo, by default local. Nothing is "
                   "overwritten, run or fetched. To keep an archive in a repo of its own, use "
                   "`ckx add repo:NAME --zip=FILE`.",
    .example = "ckx unzip original.zip",
    .most_operands = 2,
    .modules = "repo",
    .groups = GROUPS(&unzip_options),
    .run = cmd_unzip,
};
