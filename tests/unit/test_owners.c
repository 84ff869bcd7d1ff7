#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs_tree.h"
#include "base/json_print.h"
#include "base/words.h"
#include "machine/conda.h"
#include "machine/owners.h"
#include "suites.h"

/* Of "abc": from RFC 1321, from FIPS 180-2, and that in the form of a RECORD. */
#define MD5 "900150983cd24fb0d6963f7d28e17f72"
#define SHA256 "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
#define SHA256_BASE64 "ungWv48Bz-pBQUDeXa4iI7ADYaOWF3qctBD_YfIAFa0"

#define SITE "lib/python3.11/site-packages/"

enum { INSTALLED = 1000, LATER = 2000 };

/* Names are relative to it, and in texts ~ stands for it. */
static char *root;
static Owners *owners;

static void run_in_a_tree(const void *test)
{
    g_autofree char *dir = g_dir_make_tmp("ckx-owners-XXXXXX", NULL);
    g_autofree char *database = fs_join(dir, "dpkg");

    root = fs_real_path(dir);
    g_setenv("DPKG_ADMINDIR", database, true);
    owners = owners_new();
    (*(void (*const *)(void))test)();
    owners_free(owners);
    g_unsetenv("DPKG_ADMINDIR");
    g_assert_true(fs_remove_tree(root, NULL));
    g_free(root);
}

/* Single quotes stand for double ones. */
static char *expand(const char *text)
{
    char *expanded = g_strdelimit(g_strdup(text), "'", '"');

    text_replace(&expanded, "~", root);
    return expanded;
}

static char *make_room_for(const char *name)
{
    char *path = fs_join(root, name);
    g_autofree char *dir = g_path_get_dirname(path);

    g_assert_cmpint(g_mkdir_with_parents(dir, 0700), ==, 0);
    return path;
}

static void put_at(time_t time, const char *name, const char *text)
{
    g_autofree char *path = make_room_for(name), *content = expand(text);

    unlink(path); /* some versions of GLib do not truncate */
    g_assert_true(g_file_set_contents_full(path, content, -1, 0, 0600, NULL));
    g_assert_cmpint(utimensat(AT_FDCWD, path, (struct timespec[]){{time, 0}, {time, 0}}, 0), ==, 0);
}

static void put(const char *name, const char *text)
{
    put_at(INSTALLED, name, text);
}

static void put_pipe(const char *name)
{
    g_autofree char *path = make_room_for(name);
    g_assert_cmpint(mkfifo(path, 0600), ==, 0);
}

static void put_wheel(time_t time, const char *site, const char *name, const char *record)
{
    g_autofree char *headers = g_strdup_printf("Name: %s\nVersion: 2\n\nVersion: 3\n", name);
    g_autofree char *metadata = g_strconcat(site, name, "-2.dist-info/METADATA", NULL);
    g_autofree char *list = g_strconcat(site, name, "-2.dist-info/RECORD", NULL);

    put_at(time, metadata, headers);
    put_at(time, list, record);
}

static char *look_up(const char *name)
{
    char *path = *name == '/' ? g_strdup(name) : fs_join(root, name);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();

    g_ptr_array_add(paths, path);
    owners_look_up(owners, paths);
    return path;
}

/* "ORIGIN NAME VERSION [PREFIX]", or "" for none. */
static void check_owner(const char *name, const char *expected)
{
    g_autofree char *path = look_up(name), *wanted = expand(expected);
    const Software *package = owners_package(owners, path);
    g_autofree char *found = package ? g_strjoin(" ", origin_name(package->origin), package->name,
                                                 package->version, package->path, NULL)
                                     : g_strdup("");

    g_assert_cmpstr(found, ==, wanted);
}

static void check_environment(const char *name, const char *expected)
{
    g_autofree char *path = fs_join(root, name), *wanted = expand(expected);
    g_autoptr(cJSON) json = software_environment_json(owners_environment(owners, path));
    g_autofree char *found = json ? json_print(json, 0) : g_strdup("");

    g_assert_cmpstr(found, ==, wanted);
}

static bool is_edited_as(time_t time, const char *name, const char *text)
{
    put_at(time, name, text);

    g_autofree char *path = look_up(name);
    return owners_is_edited(owners, path);
}

/* The file's recorded digest is that of "abc". */
static void check_edits(const char *name)
{
    g_assert_false(is_edited_as(INSTALLED, name, "not read"));
    g_assert_false(is_edited_as(LATER, name, "abc"));
    g_assert_true(is_edited_as(LATER, name, "abd"));
}

static void put_status(void)
{
    put("dpkg/status", "Package: liba-dev\nArchitecture: all\nVersion: 9\n\n"
                       "Package: liba\nArchitecture: i386\nVersion: 1.0\n\n"
                       "Package: liba\nArchitecture: amd64\nVersion: 1:1.1-2\n\n"
                       "Package: tool\nArchitecture: amd64\nConffiles:\n ~/etc/a b " MD5
                       "\n ~/etc/old " MD5 " obsolete\nVersion: 3\nDescription: x\n Version: 4\n\n"
                       "Package: dpkg\nArchitecture: amd64\nVersion: 1.21\n");
}

static void test_dpkg_names_only_foreign_architectures(void)
{
    put_status();
    put("dpkg/info/liba:amd64.list", "/.\n~\n~/lib/a.so\n");
    put("dpkg/info/liba:i386.list", "~/lib32/a.so");
    put("dpkg/info/liba-dev.list", "~/a.h\n");
    put("dpkg/info/gone.list", "~/gone\n");
    check_owner("lib/a.so", "dpkg liba 1:1.1-2");
    check_owner("lib32/a.so", "dpkg liba:i386 1.0");
    check_owner("a.h", "dpkg liba-dev 9");
    check_owner("lib/a.s", "");
    check_owner("gone", "");
    check_owner(root, "");
}

static void test_dpkg_knows_bin_by_either_name(void)
{
    g_autofree char *bin = fs_real_path("/bin"), *path = fs_join(bin, "ckx-no-such-tool");

    put_status();
    put("dpkg/info/tool.list", "/bin/ckx-no-such-tool\n");
    check_owner(path, "dpkg tool 3");
}

static void test_dpkg_follows_diversions(void)
{
    put_status();
    put("dpkg/diversions", "~/a\n~/a.real\ntool\n~/b\n~/b.real\nliba\n~/c\n~/c.distrib\n:\n");
    put("dpkg/info/tool.list", "~/a\n~/b\n~/c\n");
    put("dpkg/info/liba:amd64.list", "~/a\n~/b\n");
    check_owner("a", "dpkg tool 3");
    check_owner("a.real", "dpkg liba 1:1.1-2");
    check_owner("b", "dpkg liba 1:1.1-2");
    check_owner("b.real", "dpkg tool 3");
    check_owner("c", "");
    check_owner("c.distrib", "dpkg tool 3");
}

static void test_dpkg_notices_edits(void)
{
    g_autofree char *sums = g_strdup_printf(MD5 "  %s/bin/t\n", root + 1);

    put_status();
    put("dpkg/diversions", "~/bin/t\n~/bin/t.real\n:\n");
    put("dpkg/info/tool.list", "~/bin/t\n~/etc/a b\n~/etc/old\n~/unsummed\n");
    put("dpkg/info/tool.md5sums", sums);
    WORDS_EACH (name, WORDS("bin/t.real", "etc/a b", "etc/old"))
        check_edits(name);
    g_assert_true(is_edited_as(LATER, "unsummed", "abc"));
    g_assert_false(is_edited_as(LATER, "unowned", "abc"));
}

static void test_dpkg_wins_over_the_dist_info_it_ships(void)
{
    put_status();
    put("dpkg/info/tool.list", "~/" SITE "t.py\n");
    put_wheel(LATER, SITE, "t", "t.py,,\n");
    check_owner(SITE "t.py", "dpkg tool 3");
}

static void put_numpy(void)
{
    put("env/conda-meta/numpy-1-h0.json",
        "{'name': 'numpy', 'version': '1', 'build': 'h0', 'subdir': 'linux-64',"
        " 'channel': 'https://me:pw@mirror.example/t/token/conda-forge/linux-64',"
        " 'fn': 'numpy-1-h0.conda', 'sha256': '" SHA256 "',"
        " 'files': ['bin/f2py', '" SITE "numpy/a.py', '" SITE "numpy-1.dist-info/METADATA'],"
        " 'paths_data': {'paths': [{'_path': '" SITE "numpy/a.py', 'sha256': '" SHA256 "'},"
        " {'_path': 'bin/f2py', 'sha256': '0', 'sha256_in_prefix': '" SHA256 "'}]}}");
    put_at(LATER, "env/" SITE "numpy-1.dist-info/METADATA", "Name: numpy\nVersion: 1\n");
    put_at(LATER, "env/" SITE "numpy-1.dist-info/RECORD", "numpy/a.py,,\n");
}

static void test_conda_lists_its_packages_and_those_of_pip(void)
{
    put_numpy();
    put_wheel(LATER, "env/" SITE, "extra", "extra.py,,\n");
    check_owner("env/" SITE "numpy/a.py", "conda numpy 1 ~/env");
    check_owner("env/" SITE "extra.py", "pip extra 2 ~/env");
    check_owner("env/bin/other", "");
    WORDS_EACH (name, WORDS("env/bin/other", "env"))
        check_environment(name, "{'prefix':'~/env','origin':'conda','packages':["
                                "{'name':'extra','version':'2','origin':'pip'},"
                                "{'name':'numpy','version':'1','origin':'conda','build':'h0',"
                                "'channel':'conda-forge','subdir':'linux-64',"
                                "'file':'numpy-1-h0.conda','sha256':'" SHA256 "'}]}");
    check_environment("elsewhere", "");
    check_edits("env/bin/f2py");
    check_edits("env/" SITE "numpy/a.py");
}

static void test_the_nearest_conda_prefix_counts(void)
{
    put_numpy();
    put("conda-meta/base-1-0.json", "{'name': 'base', 'version': '1', 'files': ['env/bin/f2py']}");
    check_owner("env/bin/f2py", "conda numpy 1 ~/env");
}

static void test_pip_owns_what_it_put_over_conda(void)
{
    put_numpy();
    put_wheel(LATER, "env/" SITE, "numpy", "numpy/a.py,,\n");
    put_wheel(INSTALLED - 1, "env/" SITE, "older", "../../../bin/f2py,,\n");
    check_owner("env/" SITE "numpy/a.py", "pip numpy 2 ~/env");
    check_owner("env/bin/f2py", "conda numpy 1 ~/env");
}

static void test_a_channel_is_only_a_name(void)
{
    const char *const cases[][2] = {
        {"conda-forge", "conda-forge"},
        {"conda-forge/osx-arm64", "conda-forge"},
        {"pkgs/main", "main"},
        {"https://a.example/private/mirror/conda-forge/", "conda-forge"},
        {"https://a.example/t/token/mine/label/rc/noarch", "mine"},
        {"https://a.example/mine/linux-64/a-1-0.tar.bz2?key=a/b", "mine"},
        {"https://a.example/t/token/linux-64", NULL},
        {"https://me:pw@host/linux-64", NULL},
        {"https://host", NULL},
        {"a.example", NULL},
        {"", NULL},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = conda_channel_name(cases[i][0], "osx-arm64");
        g_assert_cmpstr(name, ==, cases[i][1]);
    }
}

static void test_pip_reads_a_record(void)
{
    put("venv/pyvenv.cfg", "");
    put_wheel(INSTALLED, "venv/" SITE, "a",
              "a.py,sha256=" SHA256_BASE64 ",3\r\n'a/b,''c''.py',,\r\n../../../bin/a,,\r\n"
              "../../liba.so,,");
    WORDS_EACH (name, WORDS("venv/" SITE "a.py", "venv/" SITE "a/b,\"c\".py", "venv/bin/a",
                            "venv/lib/liba.so", "venv/" SITE "a-2.dist-info/METADATA"))
        check_owner(name, "pip a 2 ~/venv");
    check_owner("venv/" SITE "a/b", "");
    check_edits("venv/" SITE "a.py");
    g_assert_true(is_edited_as(LATER, "venv/bin/a", "abc"));
}

static void test_pip_needs_no_environment(void)
{
    put_wheel(INSTALLED, "local/lib/python3.11/dist-packages/", "a", "../../../bin/a,,\n");
    put("venv/pyvenv.cfg", "");
    put_wheel(INSTALLED, "venv/target/", "b", "b/c/d.py,,\n../../bin/b,,\n");
    check_owner("local/bin/a", "pip a 2");
    check_owner("venv/target/b/c/d.py", "pip b 2");
    check_owner("venv/target/bin/b", "pip b 2");
    check_environment("local/bin/a", "");
}

static void test_a_virtual_environment_says_what_is_not_pinned(void)
{
    const char *const sources[][2] = {
        {"a", "{'url': 'file:///a', 'dir_info': {'editable': true}}"},
        {"b", "{'url': 'file:///b', 'dir_info': {}}"},
        {"c", "{'url': 'https://token@a.example/c', 'vcs_info': {'vcs': 'git'}}"},
        {"d", "{'url': 'file:///d-2-py3-none-any.whl', 'archive_info': {}}"},
        {"e", "{'url': 'https://a.example/main.zip', 'archive_info': {}}"},
    };
    g_autofree char *lib64 = make_room_for("lib64");

    put("pyvenv.cfg", "home = /usr/bin\nversion_info = 3.11.2.final.0\n"
                      "include-system-site-packages = true\n");
    g_assert_cmpint(symlink("lib", lib64), ==, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        g_autofree char *name = g_strdup_printf(SITE "%s-2.dist-info/direct_url.json", *sources[i]);
        put_wheel(INSTALLED, SITE, sources[i][0], "");
        put(name, sources[i][1]);
    }
    check_environment(
        "pyvenv.cfg",
        "{'prefix':'~','origin':'pip','python':'3.11.2','home':'/usr/bin','system_packages':true,"
        "'packages':[{'name':'a','version':'2','origin':'pip','unpinned':'an editable install'},"
        "{'name':'b','version':'2','origin':'pip','unpinned':'installed from a local folder'},"
        "{'name':'c','version':'2','origin':'pip','unpinned':'installed from version control'},"
        "{'name':'d','version':'2','origin':'pip'},{'name':'e','version':'2','origin':'pip',"
        "'unpinned':'installed from neither an index nor a wheel'}]}");
}

static void test_damaged_metadata_is_passed_over(void)
{
    g_autofree char *huge = make_room_for("env/conda-meta/huge.json");

    WORDS_EACH (name, WORDS("dpkg/status", "dpkg/diversions", "dpkg/info/a.list", "pyvenv.cfg",
                            "env/conda-meta/pipe.json", "env/" SITE "p-1.dist-info/METADATA",
                            "env/" SITE "q-1.dist-info/RECORD"))
        put_pipe(name);
    put_numpy();
    put("env/conda-meta/huge.json", "");
    g_assert_cmpint(truncate(huge, (off_t)1 << 30), ==, 0);
    put("env/conda-meta/cut.json", "{'name': 'cut', 'version': '1', 'files': ['a'");
    put("env/conda-meta/types.json", "{'name': 1, 'version': [], 'files': ['a', 2]}");
    put("env/" SITE "q-1.dist-info/METADATA", "Name: q\nVersion: 1\n");
    put("env/" SITE "r-1.dist-info/METADATA", "Name: r\xff\nVersion: 1\n");
    put("env/" SITE "r-1.dist-info/RECORD", "r.py\n,,\n'never closed");
    check_owner("env/a", "");
    check_owner("env/bin/f2py", "conda numpy 1 ~/env");
    check_owner("env/" SITE "q-1.dist-info/METADATA", "pip q 1 ~/env");
    check_owner("env/" SITE "r.py", "pip r\xef\xbf\xbd 1 ~/env");
    check_environment("a", "");
}

UNIT_SUITE()
{
    static const struct {
        const char *name;
        void (*run)(void);
    } tests[] = {
        {"/owners/dpkg/architectures", test_dpkg_names_only_foreign_architectures},
        {"/owners/dpkg/bin", test_dpkg_knows_bin_by_either_name},
        {"/owners/dpkg/diversions", test_dpkg_follows_diversions},
        {"/owners/dpkg/edits", test_dpkg_notices_edits},
        {"/owners/dpkg/dist-info", test_dpkg_wins_over_the_dist_info_it_ships},
        {"/owners/conda/packages", test_conda_lists_its_packages_and_those_of_pip},
        {"/owners/conda/nearest", test_the_nearest_conda_prefix_counts},
        {"/owners/conda/overwritten", test_pip_owns_what_it_put_over_conda},
        {"/owners/conda/channel", test_a_channel_is_only_a_name},
        {"/owners/pip/record", test_pip_reads_a_record},
        {"/owners/pip/no-environment", test_pip_needs_no_environment},
        {"/owners/pip/unpinned", test_a_virtual_environment_says_what_is_not_pinned},
        {"/owners/damaged", test_damaged_metadata_is_passed_over},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++)
        g_test_add_data_func(tests[i].name, &tests[i].run, run_in_a_tree);
}
