#include "env/governor.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/notice.h"
#include "base/paths.h"
#include "base/text.h"
#include "env/machine.h"

/* What was there before is kept on disk too, so that the next ckx can undo what a killed one set.
 */
struct Governors {
    char *dir, *file;
    Fd lock;
    cJSON *before; /* {path: governor} */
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

static bool restore(const char *path, const char *governor)
{
    g_autofree char *now = fs_read_line(path);
    g_autoptr(GError) failure = NULL;

    if (!now || !governor || text_equal(now, governor) || write_setting(path, governor, &failure))
        return true;
    warn("the governor \"%s\" was not restored: %s", governor, failure->message);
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

static GPtrArray *governor_files(const char *kind)
{
    bool cpu = text_equal(kind, "cpu");
    g_auto(GStrv) paths = sysfs_glob(cpu ? "devices/system/cpu/cpu[0-9]*/cpufreq/scaling_governor"
                                         : "class/devfreq/*/governor");
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);

    for (char **path = paths; *path; path++) {
        g_autofree char *dir = g_path_get_dirname(*path), *device = g_path_get_basename(dir);
        /* Memory controllers and buses have devfreq governors too. */
        if (cpu || g_regex_match_simple("gpu|mali|kgsl", device, G_REGEX_CASELESS, 0))
            g_ptr_array_add(files, g_strdup(*path));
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
    if (!governors->before)
        governors->before = cJSON_CreateObject();
    return true;
}

bool governors_set(Governors *governors, const char *kind, const char *wanted, GError **err)
{
    const char *governor = text_equal(wanted, "max")   ? "performance"
                           : text_equal(wanted, "min") ? "powersave"
                                                       : wanted;
    g_autoptr(GPtrArray) files = governor_files(kind);

    if (!files->len)
        return fail(err, "this machine shows no %s frequency governor",
                    text_equal(kind, "cpu") ? "CPU" : "GPU");
    if (!take_charge(governors, err))
        return false;
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *now = fs_read_line(files->pdata[i]);
        if (!json_get(governors->before, files->pdata[i]))
            json_set_text(governors->before, files->pdata[i], now);
    }
    if (!json_write_file(governors->file, governors->before, JSON_INDENT, err))
        return false;
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *now = fs_read_line(files->pdata[i]);
        if (text_equal(now, governor) || write_setting(files->pdata[i], governor, err))
            continue;
        while (i-- > 0)
            restore(files->pdata[i], json_text(governors->before, files->pdata[i]));
        return false;
    }
    return true;
}
