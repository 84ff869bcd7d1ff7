#include "machine/cgroup.h"

#include <math.h>
#include <string.h>

#include "base/fs.h"
#include "base/words.h"
#include "machine/machine.h"

#define MAX_MEMBERSHIP_BYTES ((size_t)1 << 20)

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

double cgroup_cpu_quota(void)
{
    g_autofree char *text = fs_read("/proc/self/cgroup", MAX_MEMBERSHIP_BYTES, NULL, NULL);
    const char *membership = text ? text : "", *v1 = "^\\d+:(?:[^:]*,)?cpu(?:,[^:]*)?:(/.*)";

    return fmin(quota_in("fs/cgroup", "^0::(/.*)", membership),
                fmin(quota_in("fs/cgroup/cpu", v1, membership),
                     quota_in("fs/cgroup/cpu,*", v1, membership)));
}
