#include "target/slurm_task.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/json_parse.h"
#include "base/paths.h"
#include "base/text.h"
#include "secret/secrets.h"
#include "target/dispatch.h"
#include "target/slurm_queue.h"
#include "target/worker.h"

static volatile sig_atomic_t was_suspended;

/* The run in progress would count the pause, so it is dropped as after Ctrl-C. */
static void on_continue(G_GNUC_UNUSED int number)
{
    if (!interrupt_signal()) {
        was_suspended = true;
        raise(SIGINT);
    }
}

/* Slurm suspends tasks to preempt them. SIGTERM waits, so that it is the last signal seen. */
static void notice_suspension(void)
{
    struct sigaction action = {.sa_handler = on_continue};

    sigemptyset(&action.sa_mask);
    sigaddset(&action.sa_mask, SIGTERM);
    sigaction(SIGCONT, &action, NULL);
}

static bool run_shard(const Store *store, const char *dir, const char *number, GError **err)
{
    g_autoptr(Dispatch) dispatch = dispatch_read(dir, err);
    guint64 shard;
    double cpus;

    if (!dispatch)
        return false;
    if (!g_ascii_string_to_unsigned(number, 10, 0, G_MAXINT, &shard, NULL) ||
        shard >= dispatch->shards->len)
        return fail(err, "%s has no task %s", dir, number);

    path_use_cache_of_node(g_getenv("SLURMD_NODENAME"));

    g_autoptr(Order) order = dispatch_order(dispatch, (guint)shard);
    const char *allocated = g_getenv("SLURM_CPUS_ON_NODE");
    if (allocated && text_to_number(allocated, &cpus))
        order->header->allocated_cpus = cpus;
    order->partial = true;

    g_autofree char *place = dispatch_place(dispatch, (guint)shard);
    g_autoptr(Worker) worker = worker_new(store, order, dispatch->bundle_dir, place, err);
    notice_suspension();
    return worker && worker_record(worker, NULL, err);
}

bool slurm_run_task(const Store *store, const char *dir, const char *shard, GError **err)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *given = g_strdup(g_getenv(SECRETS_VARIABLE));
    g_autoptr(cJSON) values =
        given ? json_parse(given, strlen(given), SECRETS_VARIABLE, NULL) : NULL;

    g_unsetenv(SECRETS_VARIABLE);
    secrets_receive(values);
    if (run_shard(store, dir, shard, err))
        return true;
    if (!was_suspended || !self)
        return false;
    /* Cancelling sends SIGCONT too, just before SIGTERM. */
    signal(SIGTERM, SIG_DFL);
    if (given)
        g_setenv(SECRETS_VARIABLE, given, true);
    if (interrupt_signal() == SIGINT)
        execv(self, (char **)WORDS(self, TASK_COMMAND, dir, shard));
    return false;
}
