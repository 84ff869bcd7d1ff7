#include "machine/governor.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/notice.h"
#include "base/paths.h"
#include "base/words.h"
#include "machine/machine.h"

#define CEILING_FILE "scaling_max_freq"

/* What was there is kept on disk too, so that the next ckx can undo what a killed one set. */
struct Governors {
    char *dir, *file;
    Fd lock;
    cJSON *before; /* {path: value} */
};

Governors *governors_new(void)
{
    Governors *governors = g_new(Governors, 1);
    char *dir = path_in_cache("governors");

    *governors = (Governors){dir, fs_join(dir, "before.json"), -1, NULL};
    return governors;
}

static bool write_setting(const char *path, const char *value, GError **err)
{
    g_auto(Fd) fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    g_autofree char *line = g_strconcat(value, "\n", NULL);
    return (fd >= 0 && fs_write_all(fd, line, strlen(line))) ||
           fail_errno(err, "cannot write %s", path);
}

/* The kernel is slow to show a new ceiling, so what it shows is no reason not to write. */
static bool apply(const char *path, const char *value, GError **err)
{
    g_autofree char *now = fs_read_line(path);

    if (!text_equal(now, value))
        return write_setting(path, value, err);
    if (g_str_has_suffix(path, CEILING_FILE))
        write_setting(path, value, NULL);
    return true;
}

static bool restore(const char *path, const char *value)
{
    g_autofree char *now = fs_read_line(path);
    g_autoptr(GError) failure = NULL;

    if (!now || !value || apply(path, value, &failure))
        return true;
    warn("the clock's setting \"%s\" was not restored: %s", value, failure->message);
    return false;
}

void governors_free(Governors *governors)
{
    bool restored = true;

    JSON_EACH (setting, governors->before)
        restored &= restore(setting->string, setting->valuestring);
    if (restored && governors->lock >= 0)
        unlink(governors->file);
    fd_close(governors->lock);
    cJSON_Delete(governors->before);
    g_free(governors->dir);
    g_free(governors->file);
    g_free(governors);
}

static GStrv governor_files(const char *kind)
{
    bool cpu = text_equal(kind, "cpu");
    g_auto(GStrv) paths = sysfs_glob(cpu ? "devices/system/cpu/cpu[0-9]*/cpufreq/scaling_governor"
                                         : "class/devfreq/*/governor");
    GStrv files = NULL;

    WORDS_EACH (path, paths) {
        g_autofree char *dir = g_path_get_dirname(path), *device = g_path_get_basename(dir);
        /* Memory controllers and buses have devfreq governors too. */
        if (cpu || g_regex_match_simple("gpu|mali|kgsl", device, G_REGEX_CASELESS, 0))
            words_add(&files, path);
    }
    return files;
}

static bool take_charge(Governors *governors, GError **err)
{
    if (governors->lock >= 0)
        return true;
    if (!fs_make_dirs(governors->dir, err))
        return false;
    governors->lock = fs_try_lock(governors->dir);
    if (governors->lock < 0)
        return fail(err, "another ckx is in charge of the governors");
    governors->before = json_read_object(governors->file, NULL);
    json_object_at(&governors->before);
    return true;
}

static char *read_setting(const char *dir, const char *name)
{
    g_autofree char *path = fs_join(dir, name);
    return fs_read_line(path);
}

/* These drivers have a `powersave` of their own, which follows the load up to the ceiling. */
static bool picks_its_own_clock(const char *dir)
{
    g_autofree char *driver = read_setting(dir, "scaling_driver");
    return driver &&
           g_strv_contains(WORDS("intel_pstate", "amd-pstate-epp", "amd_pstate_epp"), driver);
}

/* Adds {path: value} for the device that has this governor. */
static bool plan_device(const Governors *governors, const char *file, const char *wanted,
                        cJSON *settings, GError **err)
{
    bool slowest = text_equal(wanted, "min");
    g_autofree char *dir = g_path_get_dirname(file), *ceiling = fs_join(dir, CEILING_FILE);

    json_set_text(settings, file,
                  slowest                     ? "powersave"
                  : text_equal(wanted, "max") ? "performance"
                                              : wanted);
    if (!slowest || !picks_its_own_clock(dir)) {
        /* A killed ckx may have left it down. */
        json_set_text(settings, ceiling, json_text(governors->before, ceiling));
        return true;
    }

    g_autofree char *lowest = read_setting(dir, "scaling_min_freq");
    json_set_text(settings, ceiling, lowest);
    return !text_is_empty(lowest) ||
           fail(err,
                "`powersave` follows the load here, and %s gives no lowest clock to hold it to",
                dir);
}

bool governors_set(Governors *governors, const char *kind, const char *wanted, GError **err)
{
    g_auto(GStrv) files = governor_files(kind);
    g_autoptr(cJSON) settings = cJSON_CreateObject();

    if (!files)
        return fail(err, "this machine shows no %s frequency governor",
                    text_equal(kind, "cpu") ? "CPU" : "GPU");
    if (!take_charge(governors, err))
        return false;
    WORDS_EACH (file, files)
        if (!plan_device(governors, file, wanted, settings, err))
            return false;
    JSON_EACH (setting, settings) {
        g_autofree char *now = fs_read_line(setting->string);
        if (!json_get(governors->before, setting->string))
            json_set_text(governors->before, setting->string, now);
    }
    if (!json_write_file(governors->file, governors->before, JSON_INDENT, err))
        return false;
    JSON_EACH (setting, settings) {
        if (apply(setting->string, setting->valuestring, err))
            continue;
        for (const cJSON *done = json_first(settings); done != setting; done = done->next)
            restore(done->string, json_text(governors->before, done->string));
        return false;
    }
    return true;
}
