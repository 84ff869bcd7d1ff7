#include <string.h>
#include <unistd.h>

#include "base/fs_draft.h"
#include "base/json_parse.h"
#include "base/text.h"
#include "run/built.h"
#include "run/printed_secrets.h"
#include "run/toolchain.h"
#include "suites.h"

static char *work_of(const char *build, const char *command)
{
    g_autoptr(cJSON) settings = cJSON_CreateObject();

    json_set_text(settings, "build", build);
    json_set_text(settings, "cmd", command);

    Variant variant = {.settings = settings, .build = build};
    Workload workload = {.variant = &variant, .text = (char *)command};
    return work_apart_from_toolchain(&workload);
}

static void test_only_the_compilers_business_is_the_same_work(void)
{
    g_autofree char *plain = work_of("gcc -O0 m.c -o slow", "./slow 10");
    g_autofree char *optimised = work_of("clang -O3 -march=native m.c -o fast", "./fast 10");
    g_autofree char *with_macro = work_of("gcc -O0 -DN=2 m.c -o slow", "./slow 10");
    g_autofree char *other_input = work_of("gcc -O0 m.c -o slow", "./slow 20");

    g_assert_cmpstr(plain, ==, optimised);
    g_assert_cmpstr(plain, !=, with_macro);
    g_assert_cmpstr(plain, !=, other_input);
    g_assert_null(work_of(NULL, "./slow 10"));
}

static void test_a_workload_binds_with_no_session(void)
{
    const char *text =
        "{\"cmd\": \"prog {n} {seed}\", \"n\": \"a b\", \"env.OUT\": \"$CKX_RUN_DIR/{seed}\"}";
    g_autoptr(cJSON) settings = json_parse(text, strlen(text), "settings", NULL);
    Variant variant = {.settings = settings};
    Plan plan = {0};
    RunTime run_time = {0};
    g_autoptr(Workload) workload = g_new(Workload, 1);

    *workload = (Workload){.plan = &plan,
                           .variant = &variant,

                           .run_time = &run_time,
                           .deps = g_ptr_array_new(),
                           .dir = g_strdup("/nowhere"),
                           .cwd = g_strdup("/nowhere"),
                           .uses_seed = true};
    workload->text = g_strdup(json_text(settings, "cmd"));
    workload_setenv(workload, "CKX_RUN_DIR", "/run");
    workload_setenv(workload, "CKX_VARIANT_DIR", "/variant");
    workload_bind(workload, 7);
    g_assert_true(g_strv_equal(AS_WORDS(workload->argv), WORDS("prog", "a b", "7")));
    g_assert_cmpstr(g_environ_getenv(workload->run_environment, "OUT"), ==, "/run/7");
    g_assert_cmpint(workload_repeat(workload), ==, 1);
    workload_bind(workload, 8);
    g_assert_cmpstr(workload->argv[2], ==, "8");
}

static void test_a_name_must_stand_whole(void)
{
    const char *text = "make -C build-O2 app";

    g_assert_true(text_has_name(text, strlen(text), "build-O2"));
    g_assert_true(text_has_name(text, strlen(text), "app"));
    g_assert_false(text_has_name(text, strlen(text), "build"));
}

static void test_a_link_in_a_trace_stays_a_link(void)
{
    const char *text = "{\"options\": \"-DAPI_TOKEN=q8Zr2LmX4vTn7KpW\"}\n";
    g_autoptr(Scratch) dir = scratch_new(g_get_tmp_dir(), NULL);
    g_autofree char *link = fs_join(dir, "a.json"), *file = fs_join(dir, "b.json");

    g_assert_true(g_file_set_contents(file, text, -1, NULL));
    g_assert_cmpint(symlink(file, link), ==, 0);
    g_assert_true(conceal_run_trace(dir, NULL));

    g_autofree char *kept = fs_read(file, 1024, NULL, NULL);
    g_assert_cmpstr(kept, !=, text);
    g_assert_true(g_file_test(link, G_FILE_TEST_IS_SYMLINK));
}

UNIT_SUITE()
{
    g_test_add_func("/workload/trace-link", test_a_link_in_a_trace_stays_a_link);
    g_test_add_func("/workload/same-work", test_only_the_compilers_business_is_the_same_work);
    g_test_add_func("/workload/bind", test_a_workload_binds_with_no_session);
    g_test_add_func("/workload/names", test_a_name_must_stand_whole);
}
