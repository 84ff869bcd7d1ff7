/* check and gc. */
#include "base/text.h"
#include "cli/command.h"
#include "upkeep/check.h"
#include "upkeep/gc.h"

typedef struct {
    bool repair;
} CheckArgs;

static const OptionGroup check_options = {
    "Repairing",
    OPTIONS({OPTION(CheckArgs, repair), OPT_FLAG, NULL,
             "Write alias files and CK's point files again, convert UTF-16 descriptions to UTF-8, "
             "and remove leftovers."}),
};

static const OptionGroup gc_options = {
    "Freeing",
    OPTIONS({"dry_run", OPT_FLAG, NULL, "List what would go, and remove nothing."}),
};

static void say_audit(Invocation *call, const Audit *audit, bool repair)
{
    int repairable = audit_count(audit, FAULT_REPAIRABLE), repaired = 0;
    int mendable = repairable + audit_count(audit, FAULT_UNTIDY);

    LIST_EACH (const Fault, fault, audit->faults) {
        say(call, "%s: %s: %s", fault->repaired ? "repaired" : fault_kind_names[fault->kind],
            fault->path, fault->problem);
        repaired += fault->repaired;
    }
    say(call, "Checked %d %s, %d recording%s and %d checksum%s%s", audit->entries,
        audit->entries == 1 ? "entry" : "entries", audit->recordings,
        text_plural(audit->recordings), audit->checksums, text_plural(audit->checksums),
        audit_count(audit, FAULT_DAMAGED) || repairable ? "." : ": all is sound.");
    if (audit->unsealed)
        say(call, "No checksums were kept for %d recording%s, so only the form could be checked.",
            audit->unsealed, text_plural(audit->unsealed));
    if (repaired)
        say(call, "Repaired %d file%s.", repaired, text_plural(repaired));
    if (mendable && !repair)
        say(call, "Add --repair to put right the %d that %s repairable or untidy.", mendable,
            mendable == 1 ? "is" : "are");
}

static bool check_sound(const Audit *audit, GError **err)
{
    int damaged = audit_count(audit, FAULT_DAMAGED),
        repairable = audit_count(audit, FAULT_REPAIRABLE);

    LIST_EACH (const Fault, fault, audit->faults) {
        if (fault->repair_error)
            return fail(err, "a repair failed: %s", fault->repair_error);
    }
    if (damaged)
        return fail(err,
                    "%d file%s damaged; only a copy, as from git or an archive, can restore %s",
                    damaged, damaged == 1 ? " is" : "s are", damaged == 1 ? "it" : "them");
    return !repairable ||
           fail(err, "%d file%s repair", repairable, repairable == 1 ? " needs" : "s need");
}

static bool cmd_check(Invocation *call, GError **err)
{
    g_autoptr(GPtrArray) cids = g_ptr_array_new_with_free_func((GDestroyNotify)cid_free);
    g_autoptr(Audit) audit = audit_new();
    bool repair = ((const CheckArgs *)options_of(call, &check_options))->repair;

    for (guint i = 0; i < call->operands->len; i++) {
        Cid *cid = operand_cid(call, i, err);
        if (!cid)
            return false;
        g_ptr_array_add(cids, cid);
    }

    bool checked = check_store(call->store, cids, repair, audit, err);
    take_result(call, audit_json(audit));
    if (checked)
        say_audit(call, audit, repair);
    return checked && check_sound(audit, err);
}

static void say_kinds(Invocation *call, const GPtrArray *freed)
{
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);

    LIST_EACH (const Freed, first, freed) {
        Freed all = {.kind = first->kind};
        int count = 0;
        if (!g_hash_table_add(said, (void *)all.kind))
            continue;
        LIST_EACH (const Freed, item, freed) {
            count += text_equal(item->kind, all.kind);
            all.bytes += text_equal(item->kind, all.kind) ? item->bytes : 0;
        }

        g_autofree char *size = g_format_size_full(all.bytes, G_FORMAT_SIZE_IEC_UNITS);
        say(call, "  %d %s%s, %s", count, all.kind, text_plural(count), size);
    }
}

static bool cmd_gc(Invocation *call, GError **err)
{
    g_autoptr(GcResult) gc = gc_result_new();
    bool done = gc_collect(call->store, call->dry_run, gc, err);
    g_autofree char *total = g_format_size_full(gc->bytes, G_FORMAT_SIZE_IEC_UNITS);

    take_result(call, gc_result_json(gc));
    LIST_EACH (const Freed, item, call->dry_run ? gc->freed : NULL)
        say(call, "%s", item->path);
    if (gc->freed->len)
        say(call, "%s %s:", call->dry_run ? "Would free" : "Freed", total);
    else if (done)
        say(call, "Nothing to free.");
    say_kinds(call, gc->freed);
    if (gc->kept->len)
        say(call, "Kept %u folder%s that `ckx resume` needs.", gc->kept->len,
            text_plural(gc->kept->len));
    if (gc->busy)
        say(call, "Another ckx is running, so the caches were left alone.");
    return done;
}

const Command check_command = {
    .name = "check",
    .operands = "[repo:NAME | CID] ...",
    .summary = "Verify the structure and checksums of repos or entries",
    .description =
        "Names each faulty file, and changes nothing without --repair. A repair only "
        "writes what can be derived, and never changes what a journal or a description says. With "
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
