#include "machine/doctor.h"

#include <errno.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/paths.h"
#include "base/text.h"
#include "deps/detect.h"
#include "machine/device.h"
#include "machine/noise.h"
#include "store/lookup.h"

/* About what a few builds and their outputs take. */
#define LITTLE_ROOM_BYTES ((guint64)256 << 20)
#define FEW_INODES 1000

cJSON *check_add(cJSON *list, const char *name, CheckState state, const char *remedy,
                 const char *format, ...)
{
    static const char *const states[] = {"ok", "note", "warning", "missing"};
    cJSON *check = json_push_object(list);
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *found = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_set_text(check, "name", name);
    json_set_text(check, "state", states[state]);
    json_set_text(check, "found", found);
    json_set_text(check, "remedy", state == CHECK_OK ? NULL : remedy);
    return check;
}

static void check_soft(cJSON *list, Entry *soft)
{
    const char *name = json_text_or(soft->meta, "soft_name", soft->name);
    g_autoptr(GPtrArray) found = soft_detect(soft, &(DetectHints){0}, NULL);

    if (!found) {
        g_autofree char *remedy =
            g_strdup(json_text_or(json_get(soft->meta, "customize"), "install_hint", "install it"));
        remedy[0] = g_ascii_toupper(remedy[0]);
        check_add(list, name, CHECK_MISSING, remedy, "not found");
    }
    for (guint i = 0; found && i < found->len; i++) {
        const Env *env = found->pdata[i];
        const char *version = env_version(env);
        check_add(list, name, CHECK_OK, NULL, "%s%s%s", version, *version ? ", " : "",
                  json_text_or(json_get(env->meta, "customize"), "full_path", ""));
    }
}

/* Only our own detectors are asked, since an imported one would need consent. */
static void check_software(const Store *store, cJSON *compilers, cJSON *others)
{
    g_autoptr(Cid) cid = cid_new("default", "soft", NULL);
    g_autoptr(GPtrArray) softs = store_list(store, cid, NULL);

    for (guint i = 0; softs && i < softs->len; i++) {
        const cJSON *meta = entry_meta(softs->pdata[i], NULL);
        bool compiles =
            meta_has_tags(meta, WORDS("compiler")) && !meta_has_tags(meta, WORDS("interpreter"));
        if (meta)
            check_soft(compiles ? compilers : others, softs->pdata[i]);
    }
}

static void check_program(cJSON *list, const char *program, const char *use, const char *package)
{
    g_autofree char *path = g_find_program_in_path(program);
    g_autofree char *remedy =
        g_strdup_printf("For %s, install it with: apt install %s", use, package);

    check_add(list, program, path ? CHECK_OK : CHECK_MISSING, remedy, "%s",
              path ? path : "not found");
}

static void check_devices(cJSON *list)
{
    g_auto(GStrv) environment = g_get_environ();
    g_autoptr(GError) failure = NULL;
    g_autoptr(cJSON) devices = devices_probe(environment, &failure);

    if (!devices)
        check_add(list, "OpenCL", CHECK_WARNING,
                  "Remove the faulty driver from /etc/OpenCL/vendors, or point OCL_ICD_VENDORS at "
                  "a good one.",
                  "%s", failure->message);
    else if (!json_first(devices))
        check_add(list, "OpenCL", CHECK_MISSING,
                  "Install your GPU's driver, or PoCL to run on the CPU: apt install "
                  "pocl-opencl-icd",
                  "no device");
    JSON_EACH (device, devices) {
        g_autofree char *name = g_strdup_printf("--device=%d", json_int(device, "number", 0));
        bool is_cpu = text_equal(json_text(device, "type"), "CPU");
        cJSON *check = check_add(
            list, name, is_cpu ? CHECK_NOTE : CHECK_OK,
            "Its times say nothing about a GPU. If the machine has one, install its OpenCL driver.",
            "%s (%s), driver %s", json_text(device, "name"), json_text(device, "type"),
            json_text(device, "driver"));
        json_set_copy(check, "device", device);
    }
}

static void check_disk(cJSON *list, const char *name, const char *folder)
{
    g_autofree char *present = g_strdup(folder);
    struct statvfs disk;

    /* A folder that is not there yet will be made on its parent's disk. */
    while (!fs_exists(present) && present[1]) {
        g_autofree char *child = present;
        present = g_path_get_dirname(child);
    }
    if (access(present, W_OK) != 0 || statvfs(present, &disk) != 0) {
        check_add(list, name, CHECK_WARNING, "Set CKX_HOME to a folder that you can write to.",
                  "%s: %s", present, g_strerror(errno));
        return;
    }

    /* Some file systems count no blocks, or no inodes. */
    guint64 bytes = (guint64)disk.f_bavail * disk.f_frsize;
    bool few_inodes = disk.f_files && disk.f_favail < FEW_INODES;
    g_autofree char *room = few_inodes      ? g_strdup_printf("%d inodes", (int)disk.f_favail)
                            : disk.f_blocks ? g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS)
                                            : NULL;
    if (room)
        check_add(list, name, few_inodes || bytes < LITTLE_ROOM_BYTES ? CHECK_WARNING : CHECK_OK,
                  "Free some space (ckx gc empties the caches), or set CKX_HOME to a folder on "
                  "another disk.",
                  "%s free for %s", room, folder);
}

cJSON *checkup(const Store *store)
{
    cJSON *report = cJSON_CreateObject(), *compilers = json_list_in(report, "compilers"),
          *software = json_list_in(report, "software"), *devices = json_list_in(report, "devices");
    g_autofree char *home = path_in_home(""), *cache = path_in_cache("");

    checkup_noise(json_list_in(report, "noise"));
    check_disk(json_list_in(report, "disks"), "home", home);
    check_disk(json_list_in(report, "disks"), "cache", cache);
    check_software(store, compilers, software);
    check_program(software, "git", "private remotes and --vary=rev", "git");
    check_program(software, "ssh", "--target=ssh://HOST", "openssh-client");
    check_devices(devices);
    return report;
}
