/* The harness for what dpkg, conda and pip keep about their packages. */
#include "machine/owners.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fs_tree.h"
#include "fuzz.h"

static void check_texts(const cJSON *node)
{
    if (cJSON_IsString(node) && !g_utf8_validate(node->valuestring, -1, NULL))
        finding("%s is not UTF-8", node->string);
    JSON_EACH (child, node)
        check_texts(child);
}

static void check_file(Owners *owners, const char *path)
{
    const Software *software = owners_package(owners, path);
    const SoftwareEnvironment *environment = owners_environment(owners, path);
    g_autoptr(cJSON) of_software = software_json(software);
    g_autoptr(cJSON) of_environment = software_environment_json(environment);

    check_texts(of_software);
    check_texts(of_environment);
    if (software && (!software->name || !software->version))
        finding("a package lacks its name or version");
    LIST_EACH (PinnedPackage, package, environment ? environment->packages : NULL) {
        if (package->channel && strpbrk(package->channel, "/:@."))
            finding("the channel %s is more than a name", package->channel);
    }

    /* Only a file that is newer than its package has its digest read. */
    const struct timespec later = {.tv_sec = time(NULL) + 100};
    utimensat(AT_FDCWD, path, (struct timespec[]){later, later}, 0);
    if (owners_is_edited(owners, path) && !software)
        finding("a file of no package is edited");
}

void fuzz_owners(const char *data, size_t size)
{
    g_autofree char *here = fs_real_path("."), *root = fs_join(here, "input");
    g_autofree char *database = fs_join(root, "dpkg");
    g_autoptr(GString) input = g_string_new(NULL);

    /* dpkg's paths are absolute. */
    for (size_t i = 0; i < size; i++) {
        if (data[i] == '@')
            g_string_append(input, root);
        else
            g_string_append_c(input, data[i]);
    }
    parts_write(input->str, input->len, "input");
    g_setenv("DPKG_ADMINDIR", database, true);

    g_autoptr(GPtrArray) names = fs_list_files(root, NULL, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Owners) owners = owners_new();
    LIST_EACH (char, name, names)
        g_ptr_array_add(paths, fs_join(root, name));
    owners_look_up(owners, paths);
    LIST_EACH (char, path, paths)
        check_file(owners, path);
}
