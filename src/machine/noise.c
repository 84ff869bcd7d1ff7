#include "machine/noise.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/words.h"
#include "machine/machine.h"

#define LOAD_SAMPLE_SECONDS 0.3
#define BUSY_CPUS 0.25
#define HOT_DEGREES 80
#define MAX_MEMBERSHIP_BYTES ((size_t)1 << 20)

/* The distinct first lines of the files that match. */
static GStrv settings_of(const char *pattern)
{
    g_auto(GStrv) paths = sysfs_glob(pattern);
    GStrv values = g_new0(char *, 1);

    WORDS_EACH (path, paths) {
        g_autofree char *line = fs_read_line(path);
        if (!text_is_empty(line))
            words_merge(&values, WORDS(line));
    }
    return values;
}

static char *setting_of(const char *pattern)
{
    g_auto(GStrv) values = settings_of(pattern);
    return *values ? g_strjoinv(", ", values) : NULL;
}

static void check_load(GPtrArray *list)
{
    double before = machine_busy_seconds();
    gint64 start = g_get_monotonic_time();

    g_usleep((gulong)(LOAD_SAMPLE_SECONDS * G_USEC_PER_SEC));

    double seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    double cpus = (double)sysconf(_SC_NPROCESSORS_ONLN);
    double busy = (machine_busy_seconds() - before) / seconds;
    if (isfinite(busy))
        check_add(list, "other work", busy > BUSY_CPUS ? CHECK_WARNING : CHECK_OK,
                  "Close other programs, or keep the runs to a free core with --cpus=N.",
                  "%.1f of %g CPUs busy", fmin(busy, cpus), cpus);
}

static void check_clock_speed(GPtrArray *list)
{
    g_autofree char *governor = setting_of("devices/system/cpu/cpu[0-9]*/cpufreq/scaling_governor");
    g_autofree char *no_turbo = setting_of("devices/system/cpu/intel_pstate/no_turbo");
    g_autofree char *boost = setting_of("devices/system/cpu/cpufreq/boost");
    bool boosted = no_turbo ? text_equal(no_turbo, "0") : text_equal(boost, "1");

    if (governor)
        check_add(list, "CPU governor",
                  text_equal(governor, "performance") ? CHECK_OK : CHECK_WARNING,
                  "The clock follows the load. As root, add --cpu_freq=max, or run: cpupower "
                  "frequency-set -g performance",
                  "%s", governor);
    if (no_turbo || boost)
        check_add(list, "turbo", boosted ? CHECK_NOTE : CHECK_OK,
                  no_turbo ? "The clock follows the heat. To fix it, write 1 to "
                             "/sys/devices/system/cpu/intel_pstate/no_turbo"
                           : "The clock follows the heat. To fix it, write 0 to "
                             "/sys/devices/system/cpu/cpufreq/boost",
                  boosted ? "on" : "off");
}

static void check_cores(GPtrArray *list)
{
    g_autofree char *smt = setting_of("devices/system/cpu/smt/active");
    g_autofree char *small_cores = setting_of("devices/cpu_atom/cpus");
    g_auto(GStrv) capacities = settings_of("devices/system/cpu/cpu[0-9]*/cpu_capacity");

    if (smt)
        check_add(list, "SMT", text_equal(smt, "1") ? CHECK_NOTE : CHECK_OK,
                  "Pin with --cpus=N and leave its sibling idle, or write off to "
                  "/sys/devices/system/cpu/smt/control",
                  text_equal(smt, "1") ? "on: CPUs share cores" : "off");
    if (small_cores || g_strv_length(capacities) > 1)
        check_add(list, "unequal cores", CHECK_WARNING,
                  "Keep the runs to one kind with --cpus=LIST; lscpu -e shows which is which.",
                  "a run may land on a fast core or a slow one");
}

static void check_power_and_heat(GPtrArray *list)
{
    g_auto(GStrv) batteries = settings_of("class/power_supply/BAT*/status");
    g_autoptr(Sensors) sensors = sensors_open();
    bool draining = words_have(batteries, "Discharging");

    if (*batteries)
        check_add(list, "power", draining ? CHECK_WARNING : CHECK_OK,
                  "Plug it in: on battery the CPU is held back.", draining ? "battery" : "mains");

    double degrees = sensors_temperature(sensors);
    if (isfinite(degrees))
        check_add(list, "temperature", degrees >= HOT_DEGREES ? CHECK_WARNING : CHECK_OK,
                  "The CPU may slow itself down. Let it cool, or rest it with --prepare='sleep 1'.",
                  "%.0f degrees Celsius", degrees);
}

static char *setting_in(const char *group, const char *name)
{
    g_autofree char *path = fs_join(group, name);
    char *line = fs_read_line(path);
    return line ? line : g_strdup("");
}

/* No quota is "max" under v2, and -1 under v1. */
static double quota_of(const char *group)
{
    g_autofree char *both = setting_in(group, "cpu.max");
    g_autofree char *time = setting_in(group, "cpu.cfs_quota_us");
    g_autofree char *span = setting_in(group, "cpu.cfs_period_us");
    g_autofree char *text = g_strjoin(" ", both, time, span, NULL);
    g_auto(GStrv) words = text_split(text, " ");
    double quota, period;

    return g_strv_length(words) == 2 && text_to_number(words[0], &quota) &&
                   text_to_number(words[1], &period) && quota > 0 && period > 0
               ? quota / period
               : INFINITY;
}

/* A container may have its own group mounted as the top, yet be told the host's whole path. */
static char *find_group(const char *mount, const char *path)
{
    for (; path; path = *path ? strchr(path + 1, '/') : NULL) {
        g_autofree char *dir = g_strconcat(mount, path, NULL);
        if (fs_is_dir(dir))
            return g_steal_pointer(&dir);
    }
    return g_strdup(mount);
}

/* `line` matches the hierarchy's line of the membership, and captures the group's path. */
static double quota_in(const char *mount_pattern, const char *line, const char *membership)
{
    g_auto(GStrv) mounts = sysfs_glob(mount_pattern);
    g_autoptr(GRegex) regex = g_regex_new(line, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *path =
        g_regex_match(regex, membership, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
    double least = INFINITY;

    WORDS_EACH (mount, mounts) {
        g_autofree char *group = find_group(mount, path);
        for (char *end = strchr(group, '\0'); end && end >= group + strlen(mount);
             end = strrchr(group, '/')) {
            *end = '\0';
            least = fmin(least, quota_of(group));
        }
    }
    return least;
}

/* In CPUs, the tightest quota of our group and those above it, under v1 or v2; else infinity. */
static double cgroup_cpu_quota(void)
{
    g_autofree char *text = fs_read("/proc/self/cgroup", MAX_MEMBERSHIP_BYTES, NULL, NULL);
    const char *membership = text ? text : "", *v1 = "^\\d+:(?:[^:]*,)?cpu(?:,[^:]*)?:(/.*)";

    return fmin(quota_in("fs/cgroup", "^0::(/.*)", membership),
                fmin(quota_in("fs/cgroup/cpu", v1, membership),
                     quota_in("fs/cgroup/cpu,*", v1, membership)));
}

static void check_sharing(GPtrArray *list)
{
    g_autoptr(Machine) machine = machine_here();
    g_auto(GStrv) features = text_split(machine->cpu.cpu_features, " ");
    double quota = cgroup_cpu_quota();

    if (g_strv_contains(AS_WORDS(features), "hypervisor"))
        check_add(list, "virtual machine", CHECK_NOTE,
                  "Compare variants within one experiment, whose shuffled rounds share the noise, "
                  "and not between experiments.",
                  "other guests share the host");
    if (isfinite(quota))
        check_add(list, "CPU quota", CHECK_WARNING,
                  "A run that uses more is paused. Use fewer threads, or give the container whole "
                  "CPUs (--cpuset-cpus) instead of a quota.",
                  "%g CPUs", quota);
}

static void check_kernel(GPtrArray *list)
{
    g_autofree char *clock = setting_of("devices/system/clocksource/*/current_clocksource");
    g_autofree char *pages = setting_of("kernel/mm/transparent_hugepage/enabled");

    if (clock)
        check_add(list, "clock source",
                  g_strv_contains(WORDS("hpet", "acpi_pm", "jiffies"), clock) ? CHECK_WARNING
                                                                              : CHECK_OK,
                  "It is slow or coarse, so time long stretches of work. Choose tsc if "
                  "/sys/devices/system/clocksource offers it.",
                  "%s", clock);
    if (pages && strstr(pages, "[always]"))
        check_add(list, "huge pages", CHECK_NOTE,
                  "Time and peak_rss then depend on how fragmented memory is. To stop that, write "
                  "madvise to /sys/kernel/mm/transparent_hugepage/enabled",
                  "given whenever they are free");
}

void checkup_noise(GPtrArray *list)
{
    check_load(list);
    check_clock_speed(list);
    check_cores(list);
    check_power_and_heat(list);
    check_sharing(list);
    check_kernel(list);
}
