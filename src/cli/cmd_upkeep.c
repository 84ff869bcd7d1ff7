/* check and gc. */
#include "base/text.h"
#include "cli/command.h"
#include "upkeep/check.h"
#include "upkeep/gc.h"

typedef struct {
    int damaged, repairable, untidy, repaired;
    const char *repair_error; /* the first */
} Tally;

static Tally say_findings(Invocation *call)
{
    Tally tally = {0};

    JSON_EACH (finding, json_get(call->result, "findings")) {
        const char *kind = json_yes(finding, "repaired") ? "repaired" : json_text(finding, "kind");
        say(call, "%s: %s: %s", kind, json_text(finding, "path"), json_text(finding, "problem"));
        tally.damaged += text_equal(kind, "damaged");
        tally.repairable += text_equal(kind, "repairable");
        tally.untidy += text_equal(kind, "untidy");
        tally.repaired += text_equal(kind, "repaired");
        if (!tally.repair_error)
            tally.repair_error = json_text(finding, "repair_error");
    }
    return tally;
}

static void say_totals(Invocation *call, Tally tally)
{
    int entries = json_int(call->result, "entries", 0),
        recordings = json_int(call->result, "recordings", 0),
        checksums = json_int(call->result, "checksums", 0),
        unsealed = json_int(call->result, "recordings_without_checksums", 0);

    say(call, "Checked %d %s, %d recording%s and %d checksum%s%s", entries,
        entries == 1 ? "entry" : "entries", recordings, text_plural(recordings), checksums,
        text_plural(checksums), tally.damaged || tally.repairable ? "." : ": all is sound.");
    if (unsealed)
        say(call, "No checksums were kept for %d recording%s, so only the form could be checked.",
            unsealed, text_plural(unsealed));
    if (tally.repaired)
        say(call, "Repaired %d file%s.", tally.repaired, text_plural(tally.repaired));
    if ((tally.repairable || tally.untidy) && !json_yes(call->options, "repair"))
        say(call, "Add --repair to put right the %d that %s repairable or untidy.",
            tally.repairable + tally.untidy, tally.repairable + tally.untidy == 1 ? "is" : "are");
}

static bool cmd_check(Invocation *call, GError **err)
{
    g_autoptr(GPtrArray) cids = g_ptr_array_new_with_free_func((GDestroyNotify)cid_free);

    for (guint i = 0; i < call->operands->len; i++) {
        Cid *cid = operand_cid(call, i, err);
        if (!cid)
            return false;
        g_ptr_array_add(cids, cid);
    }
    if (!check_store(call->store, cids, json_yes(call->options, "repair"), call->result, err))
        return false;

    Tally tally = say_findings(call);
    say_totals(call, tally);
    if (tally.repair_error)
        return fail(err, "a repair failed: %s", tally.repair_error);
    if (tally.damaged)
        return fail(err,
                    "%d file%s damaged; only a copy, as from git or an archive, can restore %s",
                    tally.damaged, tally.damaged == 1 ? " is" : "s are",
                    tally.damaged == 1 ? "it" : "them");
    return !tally.repairable || fail(err, "%d file%s repair", tally.repairable,
                                     tally.repairable == 1 ? " needs" : "s need");
}

static char *size_of(const cJSON *item)
{
    return g_format_size_full((guint64)json_number(item, "bytes"), G_FORMAT_SIZE_IEC_UNITS);
}

static void say_kinds(Invocation *call)
{
    g_autoptr(cJSON) kinds = cJSON_CreateObject();

    JSON_EACH (item, json_get(call->result, "freed")) {
        cJSON *kind = json_object_in(kinds, json_text(item, "kind"));
        double before = json_get(kind, "bytes") ? json_number(kind, "bytes") : 0;
        json_set_number(kind, "count", json_int(kind, "count", 0) + 1);
        json_set_number(kind, "bytes", before + json_number(item, "bytes"));
    }
    JSON_EACH (kind, kinds) {
        g_autofree char *size = size_of(kind);
        int count = json_int(kind, "count", 0);
        say(call, "  %d %s%s, %s", count, kind->string, text_plural(count), size);
    }
}

static bool cmd_gc(Invocation *call, GError **err)
{
    bool dry_run = json_yes(call->options, "dry_run");
    bool done = gc_collect(call->store, dry_run, call->result, err);
    int kept = json_length(json_get(call->result, "kept"));
    g_autofree char *total = size_of(call->result);

    JSON_EACH (item, dry_run ? json_get(call->result, "freed") : NULL)
        say(call, "%s", json_text(item, "path"));
    if (json_first(json_get(call->result, "freed")))
        say(call, "%s %s:", dry_run ? "Would free" : "Freed", total);
    else if (done)
        say(call, "Nothing to free.");
    say_kinds(call);
    if (kept)
        say(call, "Kept %d folder%s that `ckx resume` needs.", kept, text_plural(kept));
    if (json_yes(call->result, "busy"))
        say(call, "Another ckx is running, so the caches were left alone.");
    return done;
}

static const OptionGroup check_options = {
    "Repairing",
    OPTIONS({"repair", OPT_FLAG, NULL,
             "Write alias files and CK's point files again, and remove leftovers."}),
};

static const OptionGroup gc_options = {
    "Freeing",
    OPTIONS({"dry_run", OPT_FLAG, NULL, "List what would go, and remove nothing."}),
};

const Command check_command = {
    .name = "check",
    .operands = "[repo:NAME | CID] ...",
    .summary = "Verify the structure and checksums of repos or entries",
    .description = "Names each faulty file, and changes nothing without --repair. A repair only "
                   "writes what can be derived, and never touches a journal or a description. With "
                   "no name, it checks every repo but the built-in one.",
    .example = "ckx check\nckx check repo:local --repair",
    .most_operands = -1,
    .groups = GROUPS(&check_options),
    .run = cmd_check,
};

const Command gc_command = {
    .name = "gc",
    .operands = "",
    .summary = "Free the disk space that caches and leftovers take",
    .description = "Removes builds, working folders, old installs of edited packages, and what "
                   "killed commands left. It never removes a record, nor what a running or "
                   "unfinished experiment needs.",
    .example = "ckx gc --dry_run",
    .groups = GROUPS(&gc_options),
    .run = cmd_gc,
};
