#include "machine/machine.h"

#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/words.h"

#define MAX_KERNEL_FILE_BYTES ((size_t)16 << 20)

/* A path under /sys, or under $CKX_SYSFS, which tests point at a mock. */
static char *sysfs_path(const char *relative)
{
    const char *root = g_getenv("CKX_SYSFS");
    return fs_join(text_is_empty(root) ? "/sys" : root, relative);
}

GStrv sysfs_glob(const char *pattern)
{
    g_autofree char *whole = sysfs_path(pattern);
    glob_t matches = {0};
    GStrv paths =
        glob(whole, 0, NULL, &matches) == 0 ? g_strdupv(matches.gl_pathv) : g_new0(char *, 1);

    globfree(&matches);
    return paths;
}

/* The value of the first "name : value" line with one of the names. */
static char *field(GStrv lines, const char *const *names)
{
    for (; *names; names++) {
        WORDS_EACH (line, lines) {
            const char *rest = text_after(line, *names);
            if (rest && rest[strspn(rest, " \t")] == ':')
                return g_strstrip(g_strdup(strchr(rest, ':') + 1));
        }
    }
    return NULL;
}

static void describe_cpu(MachineCpu *cpu, const char *fallback_name)
{
    g_autofree char *text = fs_read("/proc/cpuinfo", MAX_KERNEL_FILE_BYTES, NULL, NULL);
    g_auto(GStrv) lines = text_split(text, "\n");
    char *name = field(lines, WORDS("model name", "Model", "Hardware", "Processor"));

    cpu->name = name ? name : g_strdup(fallback_name);
    cpu->cpu_features = field(lines, WORDS("flags", "Features"));
    cpu->num_proc = (double)sysconf(_SC_NPROCESSORS_ONLN);
}

Machine *machine_here(void)
{
    Machine *machine = machine_new();
    char *distribution = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    g_autofree char *governor_path = sysfs_path("devices/system/cpu/cpu0/cpufreq/scaling_governor");
    struct utsname system;

    uname(&system);
    describe_cpu(&machine->cpu, system.machine);
    machine->os.name = distribution ? distribution : g_strdup(system.sysname);
    machine->os.abi = g_strdup(system.machine);
    machine->os.bits = g_strdup(sizeof(void *) == 8 ? "64" : "32");
    machine->host = g_strdup(system.nodename);
    machine->node = g_strdup(g_getenv("SLURMD_NODENAME"));

    /* What follows the id may change from day to day. */
    g_autoptr(cJSON) lasting = machine_json(machine);
    machine->id = uid_from_json(lasting);
    machine->os.name_short = g_strjoin(" ", system.sysname, system.release, NULL);
    machine->cpu.governor = fs_read_line(governor_path);
    machine->memory_bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return machine;
}

double machine_load(void)
{
    double load;
    return getloadavg(&load, 1) == 1 ? round(load * 100) / 100 : NAN;
}

double machine_busy_seconds(void)
{
    enum { USER = 1, NICE, SYSTEM, IDLE, FIELDS };
    g_autofree char *line = fs_read_line("/proc/stat");
    g_auto(GStrv) fields = text_split(line, " ");
    double ticks = 0;

    if (g_strv_length(fields) < FIELDS)
        return NAN;
    for (int i = USER; i < IDLE; i++)
        ticks += g_ascii_strtod(fields[i], NULL);
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

void machine_allowed_cpus(guint8 *cpus, int count)
{
    cpu_set_t allowed;
    bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;

    memset(cpus, 0, count / 8);
    for (int cpu = 0; cpu < count; cpu++) {
        if (!known || CPU_ISSET(cpu, &allowed))
            cpus[cpu / 8] |= 1 << cpu % 8;
    }
}

char *cpu_list_text(const guint8 *cpus, int count)
{
    GString *text = g_string_new(NULL);

    for (int cpu = 0, first = -1; cpu <= count; cpu++) {
        bool allowed = cpu < count && cpus[cpu / 8] & 1 << cpu % 8;
        if (allowed && first < 0) {
            g_string_append_printf(text, "%s%d", text->len ? "," : "", first = cpu);
        } else if (!allowed && first >= 0) {
            if (cpu - 1 > first)
                g_string_append_printf(text, "-%d", cpu - 1);
            first = -1;
        }
    }
    return g_string_free(text, false);
}

bool machine_allows_cpus(const guint8 *cpus, int count, GError **err)
{
    cpu_set_t allowed;

    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return fail_errno(err, "cannot pin to CPUs here");
    for (int cpu = 0; cpu < count; cpu++) {
        if (cpus[cpu / 8] & 1 << cpu % 8 && !CPU_ISSET(cpu, &allowed))
            return fail_usage(
                err,
                "--cpus: CPU %d is not one of the %d that ckx may use here (they count from 0)",
                cpu, CPU_COUNT(&allowed));
    }
    return true;
}

cJSON *machine_performance_variables(GStrv environment)
{
    /* Whole names, not prefixes: a prefix could one day match somebody's token. */
    static const char *const names[] = {
        "OMP_NUM_THREADS",
        "OMP_PROC_BIND",
        "OMP_PLACES",
        "OMP_WAIT_POLICY",
        "GOMP_CPU_AFFINITY",
        "OPENBLAS_NUM_THREADS",
        "OPENBLAS_CORETYPE",
        "MKL_NUM_THREADS",
        "GLIBC_TUNABLES",
        "MALLOC_ARENA_MAX",
        "LD_PRELOAD",
        "LD_LIBRARY_PATH",
        "POCL_KERNEL_CACHE",
        "POCL_CACHE_DIR",
        "POCL_MAX_PTHREAD_COUNT",
        "OCL_ICD_VENDORS",
        "CUDA_VISIBLE_DEVICES",
        "CUDA_CACHE_DISABLE",
        "VIENNACL_CACHE_PATH",
        "PYTHONHASHSEED",
        "LC_ALL",
        "LANG",
    };
    cJSON *variables = cJSON_CreateObject();

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        json_set_text(variables, names[i], g_environ_getenv(environment, names[i]));
    return variables;
}

struct Sensors {
    GArray *clocks, *thermometers; /* of Fd, kept open because they are read after every run */
};

static GArray *open_all(const char *pattern)
{
    g_auto(GStrv) paths = sysfs_glob(pattern);
    GArray *files = g_array_new(false, false, sizeof(Fd));

    WORDS_EACH (path, paths) {
        Fd fd = open(path, O_RDONLY | O_CLOEXEC);
        if (fd >= 0)
            g_array_append_val(files, fd);
    }
    return files;
}

Sensors *sensors_open(void)
{
    Sensors *sensors = g_new(Sensors, 1);

    sensors->clocks = open_all("devices/system/cpu/cpufreq/policy*/scaling_cur_freq");
    sensors->thermometers = open_all("class/thermal/thermal_zone*/temp");
    return sensors;
}

static void close_all(GArray *files)
{
    for (guint i = 0; i < files->len; i++)
        close(g_array_index(files, Fd, i));
    g_array_unref(files);
}

void sensors_free(Sensors *sensors)
{
    close_all(sensors->clocks);
    close_all(sensors->thermometers);
    g_free(sensors);
}

static double highest(const GArray *files)
{
    double most = NAN, value;

    for (guint i = 0; i < files->len; i++) {
        char text[32] = "";
        if (pread(g_array_index(files, Fd, i), text, sizeof text - 1, 0) > 0 &&
            text_to_number(g_strchomp(text), &value))
            most = fmax(most, value);
    }
    return most;
}

double sensors_temperature(const Sensors *sensors)
{
    return highest(sensors->thermometers) / 1000;
}

void sensors_read(const Sensors *sensors, cJSON *metrics)
{
    double kilohertz = highest(sensors->clocks), degrees = sensors_temperature(sensors);

    if (isfinite(kilohertz))
        json_set_number(metrics, "cpu_frequency", kilohertz * 1000);
    if (isfinite(degrees))
        json_set_number(metrics, "temperature", degrees);
}
