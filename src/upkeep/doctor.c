#include "upkeep/doctor.h"

#include <errno.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/paths.h"
#include "base/words.h"
#include "deps/detect.h"
#include "machine/device.h"
#include "machine/noise.h"

/* About what a few builds and their outputs take. */
#define LITTLE_ROOM_BYTES ((guint64)256 << 20)
#define FEW_INODES 1000

static void check_soft(GPtrArray *list, const Soft *soft)
{
    const char *name = soft_title(soft), *hint = soft->rules.install_hint;
    g_autoptr(GPtrArray) found = soft_detect(soft->entry, &(DetectHints){0}, NULL);

    if (!found) {
        g_autofree char *remedy = g_strdup(hint ? hint : "install it");
        remedy[0] = g_ascii_toupper(remedy[0]);
        check_add(list, name, CHECK_MISSING, remedy, "not found");
    }
    LIST_EACH (Env, env, found) {
        const char *version = env->setup.version;
        check_add(list, name, CHECK_OK, NULL, "%s%s%s", version, *version ? ", " : "",
                  env->customize.full_path ? env->customize.full_path : "");
    }
}

/* Only our own detectors are asked, since an imported one would need consent. */
static void check_software(const Store *store, GPtrArray *compilers, GPtrArray *others)
{
    g_autoptr(Cid) cid = cid_new("default", "soft", NULL);
    g_autoptr(GPtrArray) softs = store_list(store, cid, NULL);

    LIST_EACH (Entry, entry, softs) {
        g_autoptr(Soft) soft = soft_read(entry);
        bool compiles = words_have(soft->provider.tags, "compiler") &&
                        !words_have(soft->provider.tags, "interpreter");
        if (entry->meta)
            check_soft(compiles ? compilers : others, soft);
    }
}

static void check_program(GPtrArray *list, const char *program, const char *use,
                          const char *package)
{
    g_autofree char *path = g_find_program_in_path(program);
    g_autofree char *remedy =
        g_strdup_printf("For %s, install it with: apt install %s", use, package);

    check_add(list, program, path ? CHECK_OK : CHECK_MISSING, remedy, "%s",
              path ? path : "not found");
}

static void check_devices(GPtrArray *list)
{
    g_auto(GStrv) environment = g_get_environ();
    g_autoptr(GError) failure = NULL;
    g_autoptr(GPtrArray) devices = devices_list(environment, &failure);

    if (!devices)
        check_add(list, "OpenCL", CHECK_WARNING,
                  "Remove the faulty driver from /etc/OpenCL/vendors, or point OCL_ICD_VENDORS at "
                  "a good one.",
                  "%s", failure->message);
    else if (!devices->len)
        check_add(list, "OpenCL", CHECK_MISSING,
                  "Install your GPU's driver, or PoCL to run on the CPU: apt install "
                  "pocl-opencl-icd",
                  "no device");
    LIST_EACH (Device, device, devices) {
        g_autofree char *name = g_strdup_printf("--device=%d", device->number);
        bool is_cpu = text_equal(device->type, "CPU");
        Check *check = check_add(
            list, name, is_cpu ? CHECK_NOTE : CHECK_OK,
            "Its times say nothing about a GPU. If the machine has one, install its OpenCL driver.",
            "%s (%s), driver %s", device->name, device->type, device->driver);
        check->device = struct_copy(&device_type, device);
    }
}

static void check_disk(GPtrArray *list, const char *name, const char *folder)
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

Checkup *doctor_examine(const Store *store)
{
    Checkup *found = checkup_new();
    g_autofree char *home = path_in_home(""), *cache = path_in_cache("");

    *found = (Checkup){g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(),
                       g_ptr_array_new()};
    checkup_noise(found->noise);
    check_disk(found->disks, "home", home);
    check_disk(found->disks, "cache", cache);
    check_software(store, found->compilers, found->software);
    check_program(found->software, "git", "private remotes and --vary=rev", "git");
    check_program(found->software, "ssh", "--target=ssh://HOST", "openssh-client");
    check_devices(found->devices);
    return found;
}
