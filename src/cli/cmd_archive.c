/* zip, unzip and add repo: --zip. The work is done by ckx-archive: see archive/request.h. */
#include <string.h>

#include "base/helper.h"
#include "base/listing.h"
#include "base/notice.h"
#include "base/shell.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/given_secrets.h"
#include "cli/options.h"
#include "replay/replay.h"
#include "store/lookup.h"
#include "target/dispatch.h"

#define DEFAULT_ARCHIVE "ckr.zip"
#define ENTRIES_LISTED 20

/* The request is the command's options with whatever has been added to them. */
static bool ask_helper(Invocation *call, const char *action, GError **err)
{
    cJSON *answer = helper_ask("ckx-archive", action, call->options, err);

    if (answer)
        take_result(call, answer);
    return answer != NULL;
}

static void say_entries(Invocation *call, const char *verb, const char *where, const char *place)
{
    const cJSON *entries = json_get(call->result, "entries");
    int count = json_length(entries), listed = 0;
    g_autofree char *size =
        g_format_size_full((guint64)json_number(call->result, "bytes"), G_FORMAT_SIZE_IEC_UNITS);

    say(call, "%s %d %s (%s unpacked) %s%s", verb, count, count == 1 ? "entry" : "entries", size,
        where, place);
    JSON_EACH (entry, entries) {
        if (listed++ < ENTRIES_LISTED)
            say(call, "  %s", entry->valuestring);
    }
    if (count > ENTRIES_LISTED)
        say(call, "  and %d more", count - ENTRIES_LISTED);
}

static bool set_archive(Invocation *call, const char *path, GError **err)
{
    if (text_is_empty(path) || !g_utf8_validate(path, -1, NULL))
        return fail_usage(err, "the archive needs a file name, in UTF-8");
    json_set_text(call->options, "archive", path);
    return true;
}

static void warn_of_lacking(const char *cid, const cJSON *files, bool large)
{
    g_autoptr(cJSON) names = cJSON_CreateArray();

    JSON_EACH (file, files) {
        if (json_yes(file, "large") == large && !json_yes(file, "withheld"))
            json_push_text(names, file->string);
    }

    g_autofree char *list = list_briefly(names);
    if (*list && large)
        warn("%s has only the hash of what is over 4 MiB: %s. A replay needs a copy, with "
             "--bind=NAME=PATH",
             cid, list);
    else if (*list)
        warn("%s lacks what its commands name: %s. Record it with --include=FILE, or a replay "
             "needs --bind=NAME=PATH",
             cid, list);
}

static void note_what_is_lacking(Invocation *call)
{
    cJSON *all = json_object_in(call->result, "lacking");

    JSON_EACH (cid, json_get(call->result, "entries")) {
        g_autoptr(Entry) entry =
            strstr(cid->valuestring, ":experiment:")
                ? store_find_in(call->store, "experiment", cid->valuestring, NULL)
                : NULL;
        g_autoptr(cJSON) files = entry ? replay_lacking_files(entry) : NULL;
        g_autofree char *quoted = entry ? shell_quote(cid->valuestring) : NULL;
        if (entry && dispatch_is_awaited(entry))
            warn("%s lacks the runs that its targets have yet to make; see `ckx status %s`",
                 cid->valuestring, quoted);
        warn_of_lacking(cid->valuestring, files, false);
        warn_of_lacking(cid->valuestring, files, true);
        if (json_first(files))
            json_set_new(all, cid->valuestring, g_steal_pointer(&files));
    }
}

static void say_list(Invocation *call, const char *heading, const cJSON *items)
{
    int listed = 0;

    if (json_first(items))
        say(call, "%s", heading);
    JSON_EACH (item, items) {
        if (listed++ < ENTRIES_LISTED)
            say(call, "  %s", item->valuestring);
    }
    if (listed > ENTRIES_LISTED)
        say(call, "  and %d more", listed - ENTRIES_LISTED);
}

static void say_contents(Invocation *call)
{
    static const char *const kinds[][3] = {
        {"recordings", "recording", "recordings"},
        {"traces", "trace", "traces"},
        {"kept", "recorded source, input or output", "recorded sources, inputs and outputs"},
        {"own", "file of your own", "files of your own"},
    };
    g_autoptr(cJSON) parts = cJSON_CreateArray();

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        int count = json_int(json_get(call->result, "contents"), kinds[i][0], 0);
        if (count)
            json_push_format(parts, "%d %s", count, kinds[i][count == 1 ? 1 : 2]);
    }

    g_autofree char *list = json_join(parts, "; ");
    say(call, "Inside: %d files%s%s.", json_int(call->result, "files", 0), *list ? ", with " : "",
        list);
}

static void say_left_out(Invocation *call)
{
    g_autoptr(cJSON) files = json_copy(json_get(call->result, "left_out"));

    JSON_EACH (entry, json_get(call->result, "lacking")) {
        JSON_EACH (file, entry) {
            if (json_yes(file, "withheld"))
                json_push_format(files, "%s: %s", entry->string, file->string);
        }
    }
    say_list(call, "Left out, as private or untracked:", files);
    say_list(call, "These look private, and are inside:", json_get(call->result, "private"));
}

static void say_secrets(Invocation *call)
{
    int cleaned = json_int(call->result, "secrets_removed_from", 0);

    if (cleaned)
        say(call,
            "Secrets are replaced by placeholders in %d file%s; the entries here still have them.",
            cleaned, text_plural(cleaned));
    warn_of_secrets_in_sources(call->result);
}

static void say_anonymity(Invocation *call)
{
    const cJSON *account = call->result;
    int sources = json_int(account, "sources_changed", 0);
    int compressed = json_int(account, "compressed", 0);
    bool everywhere = json_yes(call->options, "anonymous");

    if (text_equal(json_text(account, "anonymous"), "no")) {
        say(call, "Host names, user names and home paths are kept.");
        return;
    }
    say(call, "Host names, user names and home paths are replaced%s.",
        everywhere ? "" : " in what ckx wrote");
    say_list(call, "So these entries have new names:", json_get(account, "renamed"));
    say_list(call, "These sources and inputs still hold such a name; --anonymous rewrites them:",
             json_get(account, "unchanged"));
    if (sources)
        warn("names or home paths were replaced in %d source or input file%s; replay the archive "
             "to see that it still works",
             sources, text_plural(sources));
    if (compressed && everywhere)
        warn("ckx cannot look for names inside compressed files or git revisions, and the archive "
             "has %d",
             compressed);
    else if (compressed)
        say(call, "Not searched for them: %d compressed file%s, such as git revisions.", compressed,
            text_plural(compressed));
}

static bool cmd_zip(Invocation *call, GError **err)
{
    const char *archive = json_text_or(call->options, "archive_name", DEFAULT_ARCHIVE);

    for (guint i = 0; i < call->operands->len; i++)
        json_push_text(json_list_in(call->options, "cids"), call->operands->pdata[i]);
    dispatch_gather_home(call->store);
    if (!set_archive(call, archive, err) || !ask_helper(call, "zip", err))
        return false;
    note_what_is_lacking(call);
    say_entries(call, "Zipped", "into ", archive);
    say_contents(call);
    say_left_out(call);
    say_secrets(call);
    say_anonymity(call);
    return true;
}

static bool import(Invocation *call, const char *action, const char *repo, const char *archive,
                   GError **err)
{
    json_set_text(call->options, "repo", repo);
    if (!set_archive(call, archive, err) || !ask_helper(call, action, err))
        return false;
    say_entries(call, "Imported", "into repo:", json_text(call->result, "repo_uoa"));
    return true;
}

static bool cmd_unzip(Invocation *call, GError **err)
{
    const char *repo = NULL, *archive = json_text(call->options, "zip");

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

bool add_repo_from_zip(Invocation *call, const Cid *cid, GError **err)
{
    if (json_get(call->options, "path"))
        return fail_usage(err, "give --path or --zip, not both");
    return import(call, "add_zip", cid->entry, json_text(call->options, "zip"), err) &&
           identify_new_repo(call, cid, err);
}

static const OptionGroup zip_options = {
    "The archive",
    OPTIONS({"archive_name", OPT_TEXT, "FILE", "Write this file (ckr.zip)."},
            {"overwrite", OPT_FLAG, NULL, "Replace the file if it exists."},
            {"anonymous", OPT_FLAG, NULL,
             "Replace host names, user names and home paths in sources and inputs too. With =no, "
             "keep them everywhere."}),
};

static const OptionGroup unzip_options = {
    "The archive",
    OPTIONS({"zip", OPT_TEXT, "FILE", "Read this file."},
            {"trust", OPT_FLAG, NULL, "Let entries that can be run into a trusted repo."}),
};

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
