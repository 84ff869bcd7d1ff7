#include "run/calibration.h"

#include <math.h>

#include "base/notice.h"
#include "base/text.h"
#include "run/measure.h"

#define DEFAULT_SECONDS 4
#define DEFAULT_TRIES 10
/* As shares of the wanted time: a run too short to scale from, and those that are near enough. */
#define TOO_SHORT 0.125
#define NEAR_LOW 0.7
#define NEAR_HIGH 1.25
/* Stops a program that times only a sliver of each pass from running for hours. */
#define LONGEST_PROCESS 4

/* 0 unless it is a count. */
static int count_in(const char *text)
{
    guint64 count = 0;
    return text && g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &count, NULL) ? (int)count : 0;
}

static bool is_set_by_variant(const Workload *workload)
{
    return json_get(workload->variant->settings, "env." REPEAT_VARIABLE) ||
           json_at(workload_run_time(workload), "run_set_env2", REPEAT_VARIABLE, NULL);
}

static bool needs_calibration(const Session *session, const Workload *workload)
{
    const cJSON *plan = session->plan->document;
    return workload_repeats(workload) && !workload->blocked && !is_set_by_variant(workload) &&
           !json_get(plan, "repeat") && !json_yes(plan, "skip_calibration");
}

bool calibration_check(const Session *session, const Workload *workload, GError **err)
{
    if (!workload_repeats(workload))
        return true;

    g_autoptr(cJSON) variables = workload_variables(workload, 0);
    const char *value = json_text(variables, REPEAT_VARIABLE);
    return count_in(value) ||
           fail(err,
                "program:%s: " REPEAT_VARIABLE " must be a whole number from 1 to %d, not \"%s\"",
                session->program->entry->name, G_MAXINT, value);
}

typedef struct {
    Session *session;
    Meter *meter;
    double wanted; /* seconds */
} Calibration;

static void set_repeat(Session *session, int repeat)
{
    plan_set_repeat(session->plan, repeat);
    for (guint i = 0; i < session->workloads->len; i++)
        g_clear_pointer(&((Workload *)session->workloads->pdata[i])->executable, g_free);
}

/* Sets *seconds to NaN if the run fails. */
static bool try_once(const Calibration *calibration, Workload *workload, double *seconds,
                     GError **err)
{
    g_autoptr(cJSON) line = cJSON_CreateObject();

    json_set_bool(line, "warmup", true); /* so that the plan's checks do not apply */
    if (!meter_run(calibration->meter, workload, 0, line, err))
        return false;

    const cJSON *metrics = json_get(line, "metrics");
    int repeat = workload_repeat(workload);
    *seconds = json_get(line, "reason") ? NAN
                                        : fmax(json_number(metrics, "execution_time") * repeat,
                                               json_number(metrics, "wall_time") / LONGEST_PROCESS);
    if (!workload->calibration)
        workload->calibration = cJSON_CreateArray();

    cJSON *note = json_push_object(workload->calibration);
    json_set_number(note, "repeat", repeat);
    json_set_number(note, "seconds", *seconds);
    json_set_copy(note, "reason", json_get(line, "reason"));
    return true;
}

/* One significant digit lets later calibrations find the same number, and its reference outputs. */
static int next_repeat(int repeat, double share)
{
    double exact = fmax(1, share < TOO_SHORT ? repeat * 10.0 : repeat / share);
    double unit = pow(10, floor(log10(exact)));
    return (int)fmin(round(exact / unit) * unit, G_MAXINT);
}

static bool climb(const Calibration *calibration, Workload *workload, double seconds, GError **err)
{
    Session *session = calibration->session;
    int repeat = workload_repeat(workload);
    int most = json_int(session->plan->document, "calibration_max", DEFAULT_TRIES);

    for (int tries = 1;; tries++) {
        double share = seconds / calibration->wanted;
        int next = next_repeat(repeat, share);
        if (share >= TOO_SHORT &&
            (next == repeat || tries >= most || (share > NEAR_LOW && share < NEAR_HIGH)))
            break;
        if (next == repeat || tries >= most)
            return fail(err,
                        "calibration failed: with " REPEAT_VARIABLE "=%d, %s still takes only %g "
                        "s, so its loop may be ignored or optimised away; give --repeat=N or "
                        "--skip_calibration",
                        repeat, workload->variant->name, seconds);
        set_repeat(session, next);
        if (!try_once(calibration, workload, &seconds, err))
            return false;
        if (isnan(seconds)) {
            warn("calibration stopped early: %s fails with " REPEAT_VARIABLE "=%d",
                 workload->variant->name, next);
            break;
        }
        repeat = next;
    }
    set_repeat(session, repeat);
    notice("Each run does its work %d time%s; --repeat=%d skips this calibration", repeat,
           text_plural(repeat), repeat);
    return true;
}

/* The slowest variant sets the number, so that no run takes much longer than was asked. */
bool calibrate(Session *session, GError **err)
{
    g_autoptr(Meter) meter = NULL;
    double asked = json_number(session->plan->document, "calibration_time"), longest = -1;
    Calibration calibration = {session, NULL, isnan(asked) ? DEFAULT_SECONDS : asked};
    Workload *slowest = NULL;

    if (session->plan->timeout > 0)
        calibration.wanted =
            fmin(calibration.wanted, session->plan->timeout / (2 * LONGEST_PROCESS));
    for (guint i = 0; i < session->workloads->len; i++) {
        Workload *workload = session->workloads->pdata[i];
        double seconds;
        if (!needs_calibration(session, workload))
            continue;
        if (!meter) {
            notice("Calibrating program:%s to about %g s a run", session->program->entry->name,
                   calibration.wanted);
            calibration.meter = meter = meter_new(session, false, err);
        }
        if (!meter || !try_once(&calibration, workload, &seconds, err))
            return false;
        if (seconds > longest) {
            longest = seconds;
            slowest = workload;
        }
    }
    /* If all failed, the measured runs will say why. */
    return !slowest || climb(&calibration, slowest, longest, err);
}

void describe_calibration(const Session *session, const Workload *workload, cJSON *description)
{
    if (!workload_repeats(workload))
        return;
    json_set_copy(description, "calibration", workload->calibration);
    if (needs_calibration(session, workload) && !workload->calibration)
        json_set_bool(description, "will_calibrate", true);
    else
        json_set_format(json_object_in(description, "choices"), "repeat", "%d",
                        workload_repeat(workload));
}
