/* replay. */
#include "base/notice.h"
#include "base/text.h"
#include "base/words.h"
#include "bundle/layout.h"
#include "cli/cmd_targets.h"
#include "cli/given_secrets.h"
#include "cli/options.h"
#include "cli/planning.h"
#include "cli/present.h"
#include "plan/override.h"
#include "replay/preview.h"
#include "replay/recorded_software.h"
#include "replay/replay.h"
#include "run/pipeline.h"
#include "store/find.h"
#include "target/dispatch.h"
#include "target/target.h"

typedef struct {
    char *recording, *from, *unpack, *restore;
    GStrv point;
    cJSON *bind;
} ReplayArgs;

static const OptionGroup replay_options = {
    "What to replay",
    OPTIONS({OPTION(ReplayArgs, recording), OPT_TEXT, "WHICH",
             "Choose one of the entry's recordings: its number from 1, its id, last, or ck."},
            {OPTION(ReplayArgs, point), OPT_WORDS, "UID,...", "Replay only these points."},
            {OPTION(ReplayArgs, from), OPT_TEXT, "TARGET",
             "Of a recording on several targets, take this one's runs."},
            {OPTION(ReplayArgs, bind), OPT_PAIRS, "NAME=PATH",
             "Take a file that the record only names from this path. Its hash must be the same."},
            {OPTION(ReplayArgs, restore), OPT_TEXT, "yes|both|no",
             "Install the recorded conda and Python environments in ckx's cache, and run in them. "
             "With both, "
             "also run on what is here, and tell whether the software or the machine changed a "
             "finding.",
             .bare = "yes"},
            {"dry_run", OPT_FLAG, NULL, "Show what would be executed, and stop."},
            {OPTION(ReplayArgs, unpack), OPT_TEXT, "DIR",
             "Write the plan and the recorded files to a folder, and stop."}),
};

static RestoreMode restore_mode(const ReplayArgs *args)
{
    return text_equal(args->restore, "both")  ? RESTORE_BOTH
           : text_equal(args->restore, "yes") ? RESTORE_YES
                                              : RESTORE_NO;
}

static Bundle *choose_bundle(const Invocation *call, Entry *original, bool *accepted, GError **err)
{
    const ReplayArgs *args = options_of(call, &replay_options);
    g_autoptr(cJSON) flags = plan_from_options(call->options, NULL);
    ReplayChoice choice = {args->recording, AS_WORDS(args->point), flags, args->from,
                           restore_mode(args)};

    dispatch_gather_all(original);

    Bundle *bundle = replay_bundle(original, &choice, accepted, err);
    JSON_EACH (binding, bundle ? args->bind : NULL) {
        g_autofree char *given = json_scalar_text(binding);
        g_autofree char *path = g_canonicalize_filename(given ? given : "", NULL);
        json_set_text(bundle->bindings, binding->string, path);
    }
    return bundle;
}

static bool get_consent(const Invocation *call, const char *cid, const char *preview, GError **err)
{
    g_autofree char *name = text_printable(cid, false);
    g_autofree char *warning = g_strdup_printf(
        "%s was imported, and replaying it would execute this as you:\n%s\n", name, preview);
    g_autofree char *question = g_strconcat(warning, "Go ahead?", NULL);

    if (call->trust) {
        notice("%s was imported. This will be executed:\n%s", name, preview);
        return true;
    }
    if (can_ask())
        return ask_yes(question) || fail(err, "nothing was run");
    return fail(err, "%sAdd --trust to go ahead, or --unpack=DIR to read its files first", warning);
}

static bool unpack(Invocation *call, Bundle *bundle, const char *dir, GError **err)
{
    if (!bundle_unpack(bundle, call->store, dir, err))
        return false;
    json_set_text(call->result, "path", dir);
    say(call, "Unpacked the plan and its files into %s. Nothing was run.", dir);
    return true;
}

static Findings *run_here(const Invocation *call, Bundle *bundle, SessionOptions options,
                          const Destination *destination, GError **err)
{
    g_autoptr(Session) session = replay_check_machine(bundle, call->store, options, err)
                                     ? session_from_bundle(bundle, call->store, options, NULL, err)
                                     : NULL;
    return session ? pipeline_run(session, destination, err) : NULL;
}

static bool check_not_original(const Invocation *call, const Destination *destination,
                               const Entry *original, GError **err)
{
    const Repo *repo = store_repo(call->store, destination->repo, NULL);
    g_autoptr(Cid) cid = cid_new(repo ? repo->name : NULL, "experiment", destination->name);
    g_autoptr(Entry) present =
        repo && destination->name ? store_find(call->store, cid, NULL) : NULL;

    return !present || !text_equal(present->path, original->path) ||
           fail_usage(err, "a replay never changes the original; give --record_uoa another name");
}

static void say_installs(Invocation *call, const Bundle *bundle)
{
    g_auto(GStrv) installs = recorded_software_installs(bundle);

    WORDS_EACH (install, installs) {
        g_autofree char *safe = text_printable(install, true);
        g_string_append_printf(call->text, "It would restore %s\n", safe);
        json_push_text(json_list_in(call->result, "restores"), install);
    }
}

static bool replay(Invocation *call, Bundle *bundle, const Entry *original, GError **err)
{
    g_autofree char *topic = g_strconcat("replay-", original->name, NULL);
    Destination destination = destination_of(call, topic);
    SessionOptions options = session_options(call);
    g_autoptr(GPtrArray) targets = NULL;
    GError *cut_short = NULL;

    if (!targets_read(call, &targets, err))
        return false;
    if (targets && bundle->restore && bundle->restore->mode != RESTORE_NO)
        return fail_usage(err, "--restore works on this machine only; take the archive to the "
                               "target, and replay it there");
    if (!targets_add_to_plan(targets, bundle->plan, err) ||
        (targets_make_a_factor(targets) && !replay_follow_targets(bundle, err)))
        return false;
    if (options.dry_run) {
        g_autoptr(Session) session = session_from_bundle(bundle, call->store, options, NULL, err);
        if (!session || !show_outline(call, session, err))
            return false;
        say_installs(call, bundle);
        return true;
    }
    if (!check_destination(call, &destination, err) ||
        !check_not_original(call, &destination, original, err))
        return false;
    if (targets)
        return targets_run_bundle(call, targets, bundle, &destination, err);

    Findings *findings =
        run_here(call, bundle, options, is_recorded(call) ? &destination : NULL, &cut_short);
    if (!findings && recorded_software_offer(bundle))
        error_append(&cut_short, "\n%s", recorded_software_offer(bundle));
    return present_outcome(call, findings, cut_short, err);
}

static bool cmd_replay(Invocation *call, GError **err)
{
    g_autoptr(Entry) original = operand_in(call, "experiment", err);
    bool accepted = false;
    g_autoptr(Bundle) bundle = original ? choose_bundle(call, original, &accepted, err) : NULL;

    if (!bundle || !conceal_labels(call, err))
        return false;
    if (call->rest)
        return fail_usage(err, "a replay runs the recorded commands, and takes no words after --");

    const ReplayArgs *args = options_of(call, &replay_options);
    if (args->unpack)
        return unpack(call, bundle, args->unpack, err);
    if (accepted)
        return replay(call, bundle, original, err);

    g_autofree char *cid = entry_cid(original), *preview = replay_preview(bundle, err);
    /* Even looking for its dependencies could run a command of the record's. */
    if (preview && call->dry_run && !call->trust) {
        g_string_append_printf(call->text, "A replay would execute this:\n%s\nNothing was run.\n",
                               preview);
        json_set_text(call->result, "executes", preview);
        return true;
    }
    return preview && get_consent(call, cid, preview, err) && replay(call, bundle, original, err);
}

const Command replay_command = {
    .name = "replay",
    .operands = "experiment:NAME",
    .summary = "Run a recorded experiment again, and tell whether its conclusions held",
    .description = "Builds from the recorded sources with this machine's software, runs the same "
                   "plan, and records the runs in a new entry that is linked to the original. "
                   "Exits 3 if a finding was reversed or vanished, or a claim is broken.",
    .example = "ckx add repo:paper --zip=paper.zip\n"
               "ckx replay paper:experiment:main",
    .fewest_operands = 1,
    .most_operands = 1,
    .modules = "experiment",
    .executes = true,
    .groups = GROUPS(&replay_options, &dependency_options, &replay_change_options, &record_options,
                     &target_options, &trust_options),
    .run = cmd_replay,
};
