#include "target/kinds.h"

#include "base/interrupt.h"
#include "base/words.h"
#include "run/progress.h"
#include "target/local.h"
#include "target/slurm.h"
#include "target/ssh.h"

#define SHORTEST_PAUSE 0.25
#define LONGEST_PAUSE 30

static const TargetKind *const kinds[] = {&local_kind, &ssh_kind, &slurm_kind};

const TargetKind *target_kind(const Target *target)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (text_equal(target->kind, kinds[i]->name))
            return kinds[i];
    return &local_kind;
}

guint targets_count(const GPtrArray *targets, const TargetKind *kind)
{
    guint count = 0;

    LIST_EACH (Target, target, targets)
        count += target_kind(target) == kind;
    return count;
}

static bool read_place(Target *target, const char *place, GError **err)
{
    g_autoptr(GString) forms = g_string_new(NULL);

    target->name = g_strdup(place);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autoptr(GRegex) regex =
            g_regex_new(kinds[i]->pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(regex, place, 0, &match)) {
            target->kind = g_strdup(kinds[i]->name);
            target->address =
                g_match_info_get_match_count(match) > 1 ? g_match_info_fetch(match, 1) : NULL;
            return true;
        }
        g_string_append_printf(forms, "%s%s", i ? ", " : "", kinds[i]->forms);
    }
    return fail_usage(err, "write %s", forms->str);
}

static bool read_assignment(Target *target, const char *assignment, GError **err)
{
    g_auto(GStrv) pair = g_strsplit(assignment, "=", 2);
    char **member = text_equal(pair[0], "as")    ? &target->name
                    : text_equal(pair[0], "ckx") ? &target->ckx
                                                 : NULL;

    if (!pair[0] || !*pair[0] || !pair[1])
        return fail_usage(err, "\"%s\" is not NAME=VALUE; write \\, for a comma", assignment);
    if (!member) {
        json_set_text(json_object_at(&target->set), pair[0], pair[1]);
        return true;
    }
    if (!*pair[1])
        return fail_usage(err, "%s= needs a value", pair[0]);
    if (member == &target->ckx && target_kind(target) == &local_kind)
        return fail_usage(err, "the local target is always run by this ckx");
    g_free(*member);
    *member = g_strdup(pair[1]);
    return true;
}

static bool read_target(Target *target, const char *text, GError **err)
{
    g_auto(GStrv) pieces = text_split_list(text);

    if (!read_place(target, *pieces ? *pieces : "", err))
        return false;
    WORDS_EACH (piece, pieces + 1)
        if (!read_assignment(target, piece, err))
            return false;
    return true;
}

GPtrArray *targets_parse(GStrv given, GError **err)
{
    g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func((GDestroyNotify)target_free);

    WORDS_EACH (text, given) {
        Target *target = list_add(&targets, target_new());
        if (!read_target(target, text, err)) {
            g_prefix_error(err, "--target=%s: ", text);
            return NULL;
        }
        if (list_find(targets, target->name) != target) {
            error_set(err, CKX_USAGE, "two targets are called %s; name one with ,as=NAME",
                      target->name);
            return NULL;
        }
    }
    return g_steal_pointer(&targets);
}

bool delivery_send(Delivery *delivery, GError **err)
{
    if (delivery->kind->fetch)
        delivery->order = dispatch_order(delivery->dispatch, delivery->shard);
    return !delivery->kind->send || delivery->kind->send(delivery, err);
}

bool delivery_start(Delivery *delivery, GError **err)
{
    return !delivery->kind->start || delivery->kind->start(delivery, err);
}

void delivery_release(Delivery *delivery)
{
    if (delivery->state)
        delivery->kind->free_state(g_steal_pointer(&delivery->state));
    g_clear_pointer(&delivery->order, order_free);
}

const TargetKind *queue_kind(const Dispatch *dispatch)
{
    LIST_EACH (Target, target, dispatch->targets)
        if (target_kind(target)->submit)
            return target_kind(target);
    return NULL;
}

static void task_clear(void *data)
{
    Task *task = data;

    g_free(task->job);
    g_free(task->where);
    g_free(task->end);
}

GArray *queue_poll(const Dispatch *dispatch, GError **err)
{
    const TargetKind *kind = queue_kind(dispatch);
    g_autoptr(GArray) tasks = g_array_new(false, true, sizeof(Task));

    g_array_set_clear_func(tasks, task_clear);
    g_array_set_size(tasks, dispatch->shards->len);
    return !kind || kind->poll(dispatch, tasks, err) ? g_steal_pointer(&tasks) : NULL;
}

bool queue_pause(double started, GError **err)
{
    double elapsed = monotonic_seconds() - started;

    interrupt_wait(CLAMP(elapsed / 20, SHORTEST_PAUSE, LONGEST_PAUSE));
    return interrupt_check(err);
}

bool queue_cancel(const Dispatch *dispatch, int *count, GError **err)
{
    double started = monotonic_seconds();

    for (bool first = true;; first = false) {
        g_autoptr(GArray) tasks = queue_poll(dispatch, err);
        int alive = 0;
        for (guint i = 0; tasks && i < tasks->len; i++)
            alive += task_is_queued(&g_array_index(tasks, Task, i));
        *count = first ? alive : *count;
        if (!alive)
            return tasks != NULL;
        if ((first && !queue_kind(dispatch)->cancel(dispatch, tasks, err)) ||
            !queue_pause(started, err))
            return false;
    }
}
