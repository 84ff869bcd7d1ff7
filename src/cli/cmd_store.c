#include "cli/cmd_store.h"

#include <string.h>

#include "base/hash.h"
#include "base/json_print.h"
#include "base/notice.h"
#include "base/shell.h"
#include "base/text.h"
#include "build/scaffold.h"
#include "cli/cmd_archive.h"
#include "cli/cmd_git.h"
#include "cli/options.h"
#include "cli/removal.h"
#include "record/experiment.h"
#include "record/origin.h"
#include "store/edit.h"
#include "store/lookup.h"
#include "store/move.h"
#include "target/control.h"
#include "target/dispatch.h"

typedef struct {
    cJSON *dict;
    GStrv tags;
} DescriptionArgs;

typedef struct {
    GStrv source;
    char *path, *url, *branch, *zip;
} AddArgs;

typedef struct {
    bool substitute;
} UpdateArgs;

typedef struct {
    bool all;
} ListArgs;

static const OptionGroup description_options = {
    "The description",
    OPTIONS({OPTION(DescriptionArgs, dict), OPT_MAP, "VALUE",
             "Set a key of meta.json. @FILE.json gives many at once."},
            {OPTION(DescriptionArgs, tags), OPT_WORDS, "TAG,...", "Add these tags."}),
};

static const OptionGroup add_options = {
    "Programs and repos",
    OPTIONS({OPTION(AddArgs, source), OPT_LIST, "FILE",
             "Start a program from these C files and headers, or from a script and its files."},
            {OPTION(AddArgs, path), OPT_TEXT, "DIR",
             "Register this folder as a repo, without changing it."},
            {OPTION(AddArgs, url), OPT_TEXT, "URL",
             "Clone this git repository as the new repo, into any --path."},
            {OPTION(AddArgs, branch), OPT_TEXT, "NAME", "Clone this branch of it."},
            {OPTION(AddArgs, zip), OPT_TEXT, "FILE", "Unpack this archive as the new repo."},
            {"trust", OPT_FLAG, NULL, "Allow that repo's code to run from now on."}),
};

static const OptionGroup update_options = {
    "Updating",
    OPTIONS({OPTION(UpdateArgs, substitute), OPT_FLAG, NULL,
             "Replace the description instead of merging into it."}),
};

static const OptionGroup ls_options = {
    "Listing",
    OPTIONS({OPTION(ListArgs, all), OPT_FLAG, NULL, "Print whole CIDs."}),
};

static Entry *operand_entry(const Invocation *call, GError **err)
{
    g_autoptr(Cid) cid = operand_cid(call, 0, err);
    return cid ? store_find(call->store, cid, err) : NULL;
}

static bool report_entry(Invocation *call, Entry *taken, const char *verb)
{
    g_autoptr(Entry) entry = taken;

    if (!entry)
        return false;

    g_autofree char *cid = entry_cid(entry);
    entry_identify(entry, call->result);
    say(call, "%s %s", verb, cid);
    say(call, "  %s", entry->path);
    return true;
}

bool add_folder_as_repo(Invocation *call, const char *name, const char *path, GError **err)
{
    if (!store_add_repo(call->store, name, path, call->trust, err))
        return false;
    if (call->trust)
        origin_accept_repo(call->store, name);
    return report_entry(
        call, store_find(call->store, &(Cid){.module = "repo", .entry = (char *)name}, err),
        "Added");
}

static bool add_entry(Invocation *call, const Cid *cid, GStrv sources, GError **err)
{
    const DescriptionArgs *given = options_of(call, &description_options);
    g_autoptr(cJSON) meta = cJSON_CreateObject();
    g_autoptr(Draft) draft = draft_new(call->store, cid, err);
    bool program = text_equal(cid->module, "program") && (*sources || !given->dict);
    bool package = text_equal(cid->module, "package") && !given->dict;

    if (!draft ||
        (program && !scaffold_program(call->store, AS_WORDS(sources), draft->dir, meta, err)) ||
        (package && !scaffold_package(call->store, draft->entry->name, draft->dir, meta, err)))
        return false;
    json_merge(meta, given->dict);
    meta_add_tags(meta, AS_WORDS(given->tags));

    g_autofree char *name = shell_quote(draft->entry->name);
    if (!report_entry(call, draft_publish(draft, meta, NULL, err), "Added"))
        return false;
    if (program)
        say(call, "Its sources and .cm/meta.json are there to edit. Next: ckx benchmark program:%s",
            name);
    if (package)
        say(call,
            "Its install.sh and .cm/meta.json are there to edit. Next: ckx install package:%s",
            name);
    return true;
}

static bool cmd_add(Invocation *call, GError **err)
{
    const AddArgs *args = options_of(call, &add_options);
    g_autoptr(Cid) cid = operand_cid(call, 0, err);

    if (!cid)
        return false;

    bool is_repo = text_equal(cid->module, "repo");
    if (args->url || args->branch) {
        if (args->zip)
            return fail_usage(err, "give --url or --zip, not both");
        if (!is_repo || !cid->entry || !args->url)
            return fail_usage(err, "to clone a repo, write: ckx add repo:NAME --url=URL");
        return clone_as_repo(call, cid->entry, err);
    }
    if (((args->path || args->zip) && !is_repo) ||
        (*args->source && !text_equal(cid->module, "program")))
        return fail_usage(err,
                          "--path and --zip go with repo:NAME, and --source with program:NAME");
    if (args->path && args->zip)
        return fail_usage(err, "give --path or --zip, not both");
    return args->zip ? unzip_as_repo(call, cid->entry, args->zip, err)
           : is_repo ? add_folder_as_repo(call, cid->entry, args->path, err)
                     : add_entry(call, cid, args->source, err);
}

static bool cmd_load(Invocation *call, GError **err)
{
    g_autoptr(Entry) entry = operand_entry(call, err);

    if (!entry || !entry_meta(entry, err))
        return false;
    entry_identify(entry, call->result);
    json_set_text(call->result, "repo_alias", entry->repo->name);
    json_set_text(call->result, "module_alias", entry->module);
    json_set_text(call->result, "data_alias", is_uid(entry->name) ? "" : entry->name);
    json_set_copy(call->result, "dict", entry->meta);
    json_set(call->result, "desc", entry_read_extra(entry, "desc.json"));

    const cJSON *info = json_set(call->result, "info", entry_read_extra(entry, "info.json"));
    json_set_text(call->result, "data_name", json_text_or(info, "data_name", entry->name));
    json_print_to(call->text, entry->meta, JSON_INDENT);
    g_string_append_c(call->text, '\n');
    return true;
}

static bool cmd_update(Invocation *call, GError **err)
{
    const DescriptionArgs *given = options_of(call, &description_options);
    const UpdateArgs *args = options_of(call, &update_options);
    g_autoptr(Entry) entry = operand_entry(call, err);

    if (!entry)
        return false;
    if (!given->dict && !*given->tags)
        return fail_usage(err, "nothing to change: give @FILE.json, --dict.KEY=VALUE or --tags=");
    return entry_update(entry, given->dict, AS_WORDS(given->tags), given->dict && args->substitute,
                        err) &&
           report_entry(call, g_steal_pointer(&entry), "Updated");
}

static GPtrArray *operand_entries(const Invocation *call, guint index, GError **err)
{
    g_autoptr(Cid) cid = operand_cid(call, index, err);

    /* REPO:MODULE is no CID, but it is what people type to see a module of one repo. */
    if (cid && !text_equal(call->command->name, "rm") && !cid->repo && cid->module && cid->entry &&
        store_repo(call->store, cid->module, NULL) &&
        !store_module(call->store, cid->module, NULL, NULL, NULL))
        *cid = (Cid){cid->module, cid->entry, NULL};
    return cid ? store_list_tagged(call->store, cid, AS_WORDS(given_tags(call)), err) : NULL;
}

static bool list_entries(Invocation *call, bool whole_cids, GError **err)
{
    g_autoptr(GPtrArray) entries = operand_entries(call, 0, err);
    cJSON *list = entries ? json_list_in(call->result, "lst") : NULL;

    LIST_EACH (Entry, entry, entries) {
        g_autofree char *cid = entry_cid(entry);
        if (call->json)
            entry_identify(entry, json_push_object(list));
        else
            say(call, "%s", whole_cids ? cid : entry->name);
    }
    return entries != NULL;
}

static bool cmd_ls(Invocation *call, GError **err)
{
    const ListArgs *args = options_of(call, &ls_options);
    return list_entries(call, args->all, err);
}

static bool cmd_search(Invocation *call, GError **err)
{
    return list_entries(call, true, err);
}

static bool cmd_find(Invocation *call, GError **err)
{
    g_autoptr(Entry) entry = operand_entry(call, err);

    if (entry) {
        entry_identify(entry, call->result);
        say(call, "%s", entry->path);
    }
    return entry != NULL;
}

static bool transfer(Invocation *call, Entry *(*how)(Entry *, const Cid *, GError **),
                     const char *verb, GError **err)
{
    g_autoptr(Entry) entry = operand_entry(call, err);
    g_autoptr(Cid) to = entry ? operand_cid(call, 1, err) : NULL;

    if (to && !strchr(call->operands->pdata[1], ':'))
        to->entry = g_steal_pointer(&to->module); /* a bare word is the new name */
    return to && experiment_check_idle(entry, err) && report_entry(call, how(entry, to, err), verb);
}

static bool cmd_cp(Invocation *call, GError **err)
{
    dispatch_gather_home(call->store);
    return transfer(call, entry_copy, "Copied to", err);
}

static bool check_movable(const Entry *entry, GError **err)
{
    return experiment_check_idle(entry, err) && control_check_undriven(entry, err);
}

static Entry *move_idle(Entry *entry, const Cid *to, GError **err)
{
    return entry_move(entry, to, check_movable, err);
}

static bool cmd_mv(Invocation *call, GError **err)
{
    return transfer(call, move_idle, "Moved to", err);
}

/* A pattern passes over what cannot be removed, and may match nothing; a name must be there. */
static bool gather_doomed(const Invocation *call, guint index, GPtrArray *doomed, GError **err)
{
    g_autoptr(Cid) cid = operand_cid(call, index, err);

    if (cid && !cid_part_is_pattern(cid->entry) && !cid_part_is_pattern(cid->module) &&
        !json_get(call->options, "tags")) {
        Entry *entry = store_find(call->store, cid, err);
        if (entry)
            g_ptr_array_add(doomed, entry);
        return entry != NULL;
    }

    g_autoptr(GPtrArray) entries = cid ? operand_entries(call, index, err) : NULL;
    for (guint i = 0; entries && i < entries->len; i++) {
        const Entry *entry = entries->pdata[i];
        bool permanent = entry->repo->built_in ||
                         (text_equal(entry->module, "repo") && entry->repo == call->store->local);
        if (!permanent)
            g_ptr_array_add(doomed, g_steal_pointer(&entries->pdata[i]));
    }
    return entries != NULL;
}

static bool cmd_rm(Invocation *call, GError **err)
{
    g_autoptr(GPtrArray) doomed = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);
    cJSON *removed = json_list_in(call->result, "removed");

    for (guint i = 0; i < call->operands->len; i++) {
        if (!gather_doomed(call, i, doomed, err))
            return false;
    }
    if (!doomed->len)
        notice("Nothing matches.");
    return ask_and_remove(call, doomed, removed, err);
}

static bool cmd_list_points(Invocation *call, GError **err)
{
    g_autoptr(Entry) entry = operand_in(call, "experiment", err);

    if (!entry || !entry_meta(entry, err))
        return false;

    g_autoptr(GPtrArray) points = experiment_points(entry);
    cJSON *list = json_list_in(call->result, "points");
    LIST_EACH (const char, point, points) {
        json_push_text(list, point);
        say(call, "%s", point);
    }
    json_set_number(call->result, "points_count", points->len);
    json_list_in(call->result, "subpoints");
    json_set_text(call->result, "path", entry->path);
    json_set_copy(call->result, "dict", entry->meta);
    return true;
}

const Command add_command = {
    .name = "add",
    .operands = "[REPO:]MODULE:NAME",
    .summary = "Create an entry or a repo",
    .description =
        "A new program or package starts as a working sample, unless a description is given.",
    .example = "ckx add program:mine --source=mine.c\nckx add repo:theirs --path=../their-repo",
    .fewest_operands = 1,
    .most_operands = 1,
    .groups = GROUPS(&description_options, &add_options),
    .run = cmd_add,
};

const Command load_command = {
    .name = "load",
    .operands = "CID",
    .summary = "Print an entry's description",
    .fewest_operands = 1,
    .most_operands = 1,
    .run = cmd_load,
};

const Command update_command = {
    .name = "update",
    .operands = "CID",
    .summary = "Change an entry's description",
    .description =
        "Objects are merged, and everything else is replaced. Other keys stay as they are.",
    .example = "ckx update program:mine @changes.json",
    .fewest_operands = 1,
    .most_operands = 1,
    .groups = GROUPS(&description_options, &update_options),
    .run = cmd_update,
};

const Command ls_command = {
    .name = "ls",
    .operands = "CID",
    .summary = "List entries by name",
    .example = "ckx ls 'experiment:caffe*'",
    .fewest_operands = 1,
    .most_operands = 1,
    .groups = GROUPS(&filter_options, &ls_options),
    .run = cmd_ls,
};

const Command find_command = {
    .name = "find",
    .operands = "CID",
    .summary = "Print an entry's folder",
    .fewest_operands = 1,
    .most_operands = 1,
    .run = cmd_find,
};

const Command search_command = {
    .name = "search",
    .operands = "CID",
    .summary = "List the CIDs of entries with given tags",
    .example = "ckx search package --tags=caffemodel",
    .fewest_operands = 1,
    .most_operands = 1,
    .groups = GROUPS(&filter_options),
    .run = cmd_search,
};

const Command cp_command = {
    .name = "cp",
    .operands = "CID CID",
    .summary = "Copy an entry",
    .description =
        "The copy gets a new UID. What the destination leaves out, as in ::NAME, stays the same.",
    .example = "ckx cp program:caffe local:program:my-caffe",
    .fewest_operands = 2,
    .most_operands = 2,
    .run = cmd_cp,
};

const Command mv_command = {
    .name = "mv",
    .operands = "CID CID",
    .summary = "Rename an entry, or move it to another repo",
    .description = "The entry keeps its UID.",
    .fewest_operands = 2,
    .most_operands = 2,
    .run = cmd_mv,
};

const Command rm_command = {
    .name = "rm",
    .operands = "CID ...",
    .summary = "Remove entries or repos",
    .description = "Lists what would go, with its recordings and its size, and asks. A repo that "
                   "was registered in place keeps its files.",
    .example = "ckx rm 'local:experiment:trial*' --force",
    .fewest_operands = 1,
    .most_operands = -1,
    .groups = GROUPS(&filter_options, &force_options),
    .run = cmd_rm,
};

const Command list_points_command = {
    .name = "list_points",
    .operands = "experiment:NAME",
    .summary = "List the UIDs of an experiment's points",
    .fewest_operands = 1,
    .most_operands = 1,
    .modules = "experiment",
    .run = cmd_list_points,
};
