#include "run/calibration.h"

#include <math.h>

#include "base/notice.h"
#include "base/text.h"
#include "run/measure.h"

/* As fractions of the wanted time: a run too short to scale from, and those near enough. */
#define TOO_SHORT 0.125
#define NEAR_LOW 0.7
#define NEAR_HIGH 1.25
/* Stops a program that times only a sliver of each pass from running for hours. */
#define LONGEST_PROCESS 4

static bool is_set_by_variant(const Workload *workload)
{
    return json_get(workload->variant->settings, "env." REPEAT_VARIABLE) ||
           json_get(workload->run_time->run_set_env2, REPEAT_VARIABLE);
}

static bool needs_calibration(const Workload *workload)
{
    return workload_repeats(workload) && !workload->blocked && !is_set_by_variant(workload) &&
           !workload->plan->repeat && !workload->plan->skip_calibration;
}

bool calibration_check(const Session *session, const Workload *workload, GError **err)
{
    if (!workload_repeats(workload))
        return true;

    g_autoptr(cJSON) variables = workload_variables(workload, 0);
    const char *value = json_text(variables, REPEAT_VARIABLE);
    return (value && g_ascii_string_to_unsigned(value, 10, 1, G_MAXINT, NULL, NULL)) ||
           fail(err,
                "program:%s: " REPEAT_VARIABLE " must be a whole number from 1 to %d, not \"%s\"",
                session->program->entry->name, G_MAXINT, value);
}

/* One run of a calibration, as the record keeps it. */
typedef struct {
    int repeat;
    double seconds;
    char *reason;
} Attempt;

static const StructType attempt_type = STRUCT_TYPE(
    Attempt, {FIELD(Attempt, repeat)}, {FIELD(Attempt, seconds)}, {FIELD(Attempt, reason)});

static double wanted_seconds(const Plan *plan)
{
    double most = plan->timeout > 0 ? plan->timeout / (2 * LONGEST_PROCESS) : INFINITY;
    return fmin(plan->calibration_time, most);
}

static void set_repeat(Session *session, int repeat)
{
    plan_set_repeat(session->plan, repeat);
    LIST_EACH (Workload, workload, session->workloads)
        g_clear_pointer(&workload->executable, g_free);
}

/* Sets *seconds to NaN if the run fails. */
static bool try_once(Meter *meter, Workload *workload, double *seconds, GError **err)
{
    g_autoptr(Run) run = run_new();

    run->warmup = true; /* so that the plan's checks do not apply */
    if (!meter_measure(meter, workload, 0, NULL, run, err))
        return false;

    int repeat = workload_repeat(workload);
    *seconds = run->reason ? NAN
                           : fmax(json_number(run->metrics, "execution_time") * repeat,
                                  json_number(run->metrics, "wall_time") / LONGEST_PROCESS);
    if (!workload->calibration)
        workload->calibration = cJSON_CreateArray();
    json_push(workload->calibration,
              struct_json(&attempt_type, &(Attempt){repeat, *seconds, run->reason}));
    return true;
}

/* One significant digit lets later calibrations find the same number, and its reference outputs. */
static int next_repeat(int repeat, double fraction)
{
    double exact = fmax(1, fraction < TOO_SHORT ? repeat * 10.0 : repeat / fraction);
    double unit = pow(10, floor(log10(exact)));
    return (int)fmin(round(exact / unit) * unit, G_MAXINT);
}

static bool climb(Session *session, Meter *meter, Workload *workload, double seconds, GError **err)
{
    int repeat = workload_repeat(workload);
    int most = session->plan->calibration_max;

    for (int tries = 1;; tries++) {
        double fraction = seconds / wanted_seconds(session->plan);
        int next = next_repeat(repeat, fraction);
        if (fraction >= TOO_SHORT &&
            (next == repeat || tries >= most || (fraction > NEAR_LOW && fraction < NEAR_HIGH)))
            break;
        if (next == repeat || tries >= most)
            return fail(err,
                        "calibration failed: with " REPEAT_VARIABLE "=%d, %s still takes only %g "
                        "s, so its loop may be ignored or optimised away; give --repeat=N or "
                        "--skip_calibration",
                        repeat, workload->variant->name, seconds);
        set_repeat(session, next);
        if (!try_once(meter, workload, &seconds, err))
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
    double longest = -1;
    Workload *slowest = NULL;

    LIST_EACH (Workload, workload, session->workloads) {
        double seconds;
        if (!needs_calibration(workload))
            continue;
        if (!meter) {
            notice("Calibrating program:%s to about %g s a run", session->program->entry->name,
                   wanted_seconds(session->plan));
            meter = meter_new(session, false, err);
        }
        if (!meter || !try_once(meter, workload, &seconds, err))
            return false;
        if (seconds > longest) {
            longest = seconds;
            slowest = workload;
        }
    }
    /* If all failed, the measured runs will say why. */
    return !slowest || climb(session, meter, slowest, longest, err);
}

void calibration_describe(const Workload *workload, VariantDescription *description)
{
    if (!workload_repeats(workload))
        return;
    description->calibration = json_copy(workload->calibration);
    description->will_calibrate = needs_calibration(workload) && !workload->calibration;
    if (!description->will_calibrate)
        json_set_format(json_object_at(&description->choices), "repeat", "%d",
                        workload_repeat(workload));
}
