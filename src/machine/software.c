#include "machine/software.h"

#include <string.h>

#include "base/fs.h"
#include "base/readers.h"
#include "base/words.h"

#define BYTECODE_DIR "/__pycache__/"

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    WORDS_EACH (prefix, prefixes) {
        if (text_after(text, prefix))
            return true;
    }
    return false;
}

static bool is_blas(const char *name)
{
    return starts_with_any(name, WORDS("libopenblas", "libscipy_openblas", "libblas.", "libblis",
                                       "libmkl_", "libatlas", "libflexiblas", "libcublas",
                                       "librocblas", "libarmpl", "libnvpl_blas", "libclblast"));
}

SoftwareRole software_role(const char *path, int kinds, const Software *package)
{
    const char *name = fs_last_part(path);
    /* Under the filter, a library is only seen to be opened. */
    bool loaded = kinds & ACCESS_LOAD || g_str_has_suffix(name, ".so") || strstr(name, ".so.");

    if (kinds & ACCESS_EXEC)
        return is_compiler(name) ? ROLE_COMPILER : ROLE_PROGRAM;
    if (!loaded)
        return ROLE_OTHER;
    /* A wheel's own BLAS goes by the wheel's version. */
    if (strstr(path, "/site-packages/") || strstr(path, "/dist-packages/") ||
        (package && package->origin == ORIGIN_PIP))
        return ROLE_FRAMEWORK;
    return is_blas(name) ? ROLE_BLAS : ROLE_LIBRARY;
}

char *software_hides_work(const char *path, int kinds)
{
    const char *name = fs_last_part(path);

    if (kinds & ACCESS_LOAD && text_after(name, "liburing"))
        return g_strdup("it may open files through io_uring, which cannot be observed");
    if (kinds & ACCESS_EXEC && g_strv_contains(WORDS("docker", "nerdctl", "kubectl", "ssh", "srun",
                                                     "sbatch", "systemd-run", "adb", "distcc"),
                                               name))
        return g_strdup_printf("%s hands work to processes that cannot be observed", name);
    return NULL;
}

bool is_system_state(const char *path)
{
    return starts_with_any(path, WORDS("/etc/", "/run/", "/var/cache/", "/var/lib/", "/var/log/",
                                       "/usr/share/", "/usr/lib/locale/")) ||
           g_str_has_suffix(path, ".cache") || g_str_has_suffix(path, "-cache");
}

char *source_of_bytecode(const char *path)
{
    const char *name = fs_last_part(path), *dir = g_strrstr(path, BYTECODE_DIR);

    if (!dir || dir + strlen(BYTECODE_DIR) != name || !g_str_has_suffix(name, ".pyc"))
        return NULL;
    return g_strdup_printf("%.*s/%.*s.py", (int)(dir - path), path, (int)strcspn(name, "."), name);
}
