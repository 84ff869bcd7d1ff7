#include "run/builds.h"

#include <string.h>

#include "base/fs_draft.h"
#include "base/interrupt.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/launcher.h"
#include "base/notice.h"
#include "base/parallel.h"
#include "base/shell.h"
#include "base/text.h"
#include "bundle/inputs.h"
#include "link/kept.h"
#include "run/built.h"
#include "run/calibration.h"
#include "run/checkout.h"
#include "run/datasets.h"
#include "run/layouts.h"
#include "run/own_builds.h"
#include "run/pipes.h"
#include "run/revision_builds.h"

/* A resumed experiment finds this in the folder of each variant that was ready. It has what the
 * variant's --build touched. */
#define READY_MARKER "ready"
/* Files are dated by a clock that is up to a tick behind, and a tick is at most half of this. */
#define FILE_CLOCK_LAG_US 20000
#define LOG_LINES_SHOWN 20

static bool is_ready(const Workload *workload)
{
    g_autofree char *marker = fs_join(workload->dir, READY_MARKER);
    return fs_exists(marker);
}

static bool compile(Workload *workload, const Session *session, GError **err)
{
    g_autofree char *copy = fs_join(workload->dir, "entry"),
                    *state = fs_join(workload->dir, "state");

    if (is_ready(workload))
        return !workload->build || build_provide(workload->build, NULL, err);
    if (revision_build_restore(session, workload))
        return fs_make_dirs(workload->run_dir, err);
    return fs_remove_tree(workload->dir, err) && fs_make_dirs(state, err) &&
           fs_make_dirs(workload->run_dir, err) && revisions_check_out(session, workload, err) &&
           (!workload->build || build_provide(workload->build, copy, err));
}

static bool may_relink(const Session *session)
{
    return session->plan->layouts ? session->plan->layouts > 1 : session->workloads->len > 1;
}

static bool run_build_command(Workload *workload, const Session *session, GError **err)
{
    g_autofree char *command = workload_fill_command(workload, workload->variant->build, 0),
                    *log = fs_join(workload->dir, "build.log");
    g_autofree char *marker = fs_join(workload->dir, READY_MARKER);
    g_autoptr(cJSON) earlier = json_read_object(marker, NULL);
    g_autoptr(Accesses) accesses = accesses_read(earlier);

    if (command && !earlier && is_ready(workload))
        accesses_miss(accesses, "the release that built it did not observe builds");
    if (command && !is_ready(workload)) {
        g_auto(GStrv) argv = shell_command_argv(command, "sh");
        workload_bind(workload, 0);

        g_auto(GStrv) watched = pipes_watch(AS_WORDS(argv), workload->dir);
        g_autofree char *links =
            workload->cached ? fs_join(workload->cached, LINKS_DIR) : session_links(session);
        g_auto(GStrv) environment = workload->cached || may_relink(session)
                                        ? links_watch(AS_WORDS(workload->run_environment), links)
                                        : g_strdupv(workload->run_environment);
        Job job = {.argv = AS_WORDS(watched ? watched : argv),
                   .is_script = shell_is_needed(command),
                   .environment = AS_WORDS(environment),
                   .dir = workload->cwd,
                   .out = log,
                   .err = log,
                   .accesses = accesses};
        gint64 age = g_get_real_time() - session->opened;
        notice("Building %s", workload->variant->name);
        if (workload->cached)
            accesses->lookups = workload->lookups = g_ptr_array_new_with_free_func(g_free);
        /* The record tells what was built from what was there by its date. */
        if (age >= 0 && age < FILE_CLOCK_LAG_US)
            g_usleep((gulong)(FILE_CLOCK_LAG_US - age));
        if (!launch_step(&job, "--build", err))
            return false;

        int status;
        g_autofree char *stage =
            watched ? pipes_failure(AS_WORDS(argv), workload->dir, &job, &status) : NULL;
        g_autofree char *said = stage ? fs_last_lines(log, LOG_LINES_SHOWN) : NULL;
        if (stage)
            return fail(err, "--build failed: %s%s%s", stage, *said ? "\n" : "", said);
        workload->ran_build = true;
        g_clear_pointer(&workload->executable, g_free); /* the build may have made it */
    }
    accesses_merge(workload->accesses, accesses, 0);
    accesses_merge(workload->accesses, workload->build ? workload->build->accesses : NULL, 0);

    g_autoptr(cJSON) json = accesses_json(accesses);
    g_autofree char *text = json_print(json, JSON_COMPACT);
    /* After a power cut, the marker must not vouch for files that never reached the disk. */
    return (!(command || workload->build) || fs_sync_tree(workload->dir, err)) &&
           fs_write(marker, text, strlen(text), FS_DERIVED, err);
}

typedef struct {
    bool (*step)(Workload *, const Session *, GError **);
    const Session *session;
} Stage;

static void run_step(void *item, void *data)
{
    Workload *workload = item;
    const Stage *stage = data;
    g_autoptr(GError) failure = NULL;

    if (!workload->blocked && !interrupt_signal() &&
        !stage->step(workload, stage->session, &failure))
        workload_block(workload, ROW_FAILED, failure ? failure->message : "the build failed");
}

static void run_stage(Stage stage, int jobs)
{
    parallel_each(stage.session->workloads, run_step, &stage, jobs);
}

static bool check_can_start(Workload *workload, GError **err)
{
    workload_bind(workload, 0);
    if (workload->executable || workload->uses_seed || workload->variant->prepare)
        return true;

    g_autofree char *here = g_canonicalize_filename(workload->argv[0], workload->cwd);
    const char *hint = fs_is_program(here)
                           ? "; to run the one in this folder, start its name with ./"
                       : fs_is_file(here) ? "; the file is not executable"
                                          : "";
    g_autofree char *reason = g_strdup_printf("command not found: %s%s", workload->argv[0], hint);
    /* Other revisions may well have it. */
    if (workload->revision)
        workload_block(workload, ROW_FAILED, reason);
    return workload->blocked || fail(err, "%s", reason);
}

static bool run_watched_build(Workload *workload, const Session *session, GError **err)
{
    if (is_ready(workload) || !workload->variant->build)
        return run_build_command(workload, session, err);

    workload_bind(workload, 0);

    g_autoptr(Listing) before = listing_take(workload);
    /* Or a file that is written again within a tick would seem untouched. */
    g_usleep(FILE_CLOCK_LAG_US / 2);

    bool built = run_build_command(workload, session, err);
    g_autoptr(Listing) after = listing_take(workload);
    workload->written = listing_changes(before, after);
    if (built)
        revision_build_keep(session, workload);
    return built;
}

static const char *binary_digest(const Workload *workload)
{
    const CompileResult *compilation = workload->build ? workload->build->compilation : NULL;
    return compilation ? compilation->binary_sha256 : NULL;
}

/* Empty unless `flags` is a factor. */
static const char *level_of_flags(const Workload *workload)
{
    return json_text_or(workload->variant->factors, "flags", "");
}

/* A build of the entry's own may drop the flags, and then a binary is compared with itself. */
static void note_custom_builds(const Session *session)
{
    if (!session->program || !script_is_custom(session->program))
        return;
    LIST_EACH (Workload, workload, session->workloads) {
        const char *sum = binary_digest(workload);
        if (sum && !workload->built) {
            workload->built = build_digests_new();
            workload->built->code = g_strdup(sum);
            workload->built->recipe = g_strdup(level_of_flags(workload));
        }
    }
}

static void warn_of_equal_binaries(const Session *session)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);

    LIST_EACH (Workload, workload, session->workloads) {
        const char *sum = binary_digest(workload);
        const Workload *first = sum ? g_hash_table_lookup(firsts, sum) : NULL;
        if (first && !text_equal(level_of_flags(first), level_of_flags(workload))) {
            warn("%s and %s build the same binary%s", first->variant->name, workload->variant->name,
                 script_is_custom(session->program)
                     ? "; see that the entry's own build commands pass the flags on"
                     : "");
            return;
        }
        if (sum && !first)
            g_hash_table_insert(firsts, (void *)sum, workload);
    }
}

bool session_build(Session *session, GError **err)
{
    int jobs = session->options.jobs;
    const Workload *failed = NULL;
    guint commands = 0, runnable = 0;

    layouts_recover(session);
    LIST_EACH (Workload, workload, session->workloads)
        workload->accesses = workload->accesses ? workload->accesses : accesses_new();
    if (!check_prepare_builds_afresh(session, err) || !fs_remove_tree(session->run_dir, err) ||
        !fs_make_dirs(session->run_dir, err) || !copy_datasets(session, err))
        return false;
    run_stage((Stage){compile, session}, session->program ? session_jobs(session) : 1);
    LIST_EACH (const Workload, workload, session->workloads)
        commands += !workload->blocked && workload->variant->build;
    if (commands && !session->options.bundle)
        hash_included_sources(session->plan, session->caller_dir, session->before_builds);
    /* --build commands for --cmd share the caller's folder, so only the user knows if they may
     * overlap. */
    run_stage((Stage){commands > 1 || session->revisions ? run_watched_build : run_build_command,
                      session},
              jobs);
    if (!interrupt_check(err) || !check_own_builds(session, err))
        return false;
    LIST_EACH (Workload, workload, session->workloads) {
        if (workload->blocked == ROW_FAILED && tells_of_full_disk(workload->reason))
            return fail(err, "%s", workload->reason); /* it is no result of the variant's */
        if (!workload->blocked && !check_can_start(workload, err))
            return false;
        runnable += !workload->blocked;
        if (workload->blocked && (!failed || workload->blocked > failed->blocked))
            failed = workload;
    }
    note_custom_builds(session);
    if (!session->role.discards_twins)
        warn_of_equal_binaries(session);
    return runnable || !failed ? calibrate(session, err) : fail(err, "%s", failed->reason);
}
