#include <string.h>

#include "base/json_parse.h"
#include "base/words.h"
#include "build/program.h"
#include "deps/need.h"
#include "deps/package.h"
#include "suites.h"

/* Single quotes stand for double ones. */
static cJSON *parse(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return json_parse(json, strlen(json), "test", NULL);
}

static Entry *entry_with(const char *module, const char *meta)
{
    static const Repo repo = {.name = "local", .path = "/nonexistent"};
    Entry *entry = entry_new(NULL, &repo, module, "x");

    entry->meta = parse(meta);
    return entry;
}

static void test_requirements_take_lists_in_either_form(void)
{
    g_autoptr(cJSON) stated = parse("{'a': {'tags': 'lib, blas', 'optional': 'YES', 'sort': 2},"
                                    " 'b': {'tags': ['c'], 'version_from': [4, 9]}}");
    g_autoptr(GPtrArray) list = requirements_read(stated);
    const Requirement *a = list_find(list, "a"), *b = list_find(list, "b");

    g_assert_cmpstrv(a->tags, WORDS("lib", "blas"));
    g_assert_true(a->optional && a->sort == 2 && !*a->version_from);
    g_assert_cmpstrv(b->version_from, WORDS("4", "9"));
}

static void test_conditions_choose_requirements_and_add_tags(void)
{
    g_autoptr(cJSON) variables = parse("{'GPU': 'on'}");
    g_autoptr(cJSON) stated =
        parse("{'win': {'tags': 'a', 'only_for_host_os_tags': ['windows']},"
              " 'cpu': {'tags': 'b', 'disable_if_env': {'GPU': ['on', 'yes']}},"
              " 'gpu': {'tags': 'c', 'update_tags_if_env': {'cl': [{'GPU': 'on'}]}}}");
    g_autoptr(cJSON) selected = requirements_select(stated, variables);
    g_autoptr(GPtrArray) list = requirements_read(selected);

    g_assert_cmpuint(list->len, ==, 1);
    g_assert_cmpstrv(((Requirement *)list_find(list, "gpu"))->tags, WORDS("c", "cl"));
}

static void test_a_command_adds_and_drops_requirements(void)
{
    g_autoptr(cJSON) meta =
        parse("{'cc': {'tags': 'compiler'}, 'train': {'tags': 't', 'only_for_cmd': 'train'}}");
    g_autoptr(cJSON) own = parse("{'data': {'tags': 'd'}}"),
                     updates = parse("{'cc': {'tags': 'gcc'}}");
    ProgramCommand command = {.name = "test", .run_deps = own, .update_deps = updates};
    g_autoptr(GPtrArray) list = program_requirements(&(Program){.compile_deps = meta}, &command);

    g_assert_cmpuint(list->len, ==, 2);
    g_assert_nonnull(list_find(list, "data"));
    g_assert_cmpstrv(((Requirement *)list_find(list, "cc"))->tags, WORDS("compiler", "gcc"));
}

static bool accepts(const char *rules, const char *selector, const char *version)
{
    g_autoptr(cJSON) stated = parse(rules);
    g_autoptr(GPtrArray) list = requirements_read(stated);
    g_autoptr(Need) need = need_new(list->pdata[0], selector, "test", NULL);
    g_autoptr(Entry) entry = entry_with("soft", "{'tags': 'compiler,gcc'}");
    g_autoptr(Provider) provider = provider_read(entry->meta);
    g_autoptr(Env) env = env_new(entry, provider, NULL, version, "");

    return need_accepts_env(need, env);
}

static void test_a_bound_compares_only_its_own_parts(void)
{
    const char *rules = "{'cc': {'tags': 'compiler', 'version_from': [4, 9], 'version_to': '12'}}";

    g_assert_true(accepts(rules, NULL, "12.2.0"));
    g_assert_true(accepts(rules, NULL, "4.10"));
    g_assert_false(accepts(rules, NULL, "4.8.5"));
    g_assert_false(accepts(rules, NULL, "13"));
}

static void test_a_selector_narrows_a_need(void)
{
    const char *rules = "{'cc': {'tags': 'compiler'}}";

    g_assert_true(accepts(rules, "gcc,v12.2", "12.2.0"));
    g_assert_false(accepts(rules, "v12.1", "12.2.0"));
    g_assert_true(accepts(rules, "soft:x", "1"));
    g_assert_false(accepts(rules, "package:x", "1"));
    g_assert_false(accepts("{'cc': {'tags': 'compiler', 'no_tags': 'gcc'}}", NULL, "1"));
}

static void test_an_env_keeps_its_identity_when_stored(void)
{
    g_autoptr(Entry) entry = entry_with("soft", "{'tags': ['lib']}");
    g_autoptr(Provider) provider = provider_read(entry->meta);
    g_autoptr(Env) env = env_new(entry, provider, "CK_ENV_X", "1.2", "/opt");

    env->name = g_strdup("x");

    g_autoptr(Env) copy = env_copy(env);
    copy->automatic = true;

    g_autofree char *before = env_identity(env), *after = env_identity(copy);
    g_assert_cmpstr(before, ==, after);
    g_assert_cmpstr(json_text(copy->variables, "CK_ENV_X"), ==, "/opt");
    g_assert_true(words_have_all(copy->tags, WORDS("lib", "v1", "v1.2")));
}

static const char varied[] =
    "{'soft_uoa': 's', 'customize': {'*static_lib': 'lib$<<PACKAGE_VERSION>>$.a'}, 'variations': {"
    " 'old': {'extra_env': {'PACKAGE_VERSION': 1}, 'extra_tags': 'legacy'},"
    " 'new': {'extra_env': {'PACKAGE_VERSION': 2}, 'on_by_default': 'yes'}}}";

static void test_a_variation_displaces_the_default(void)
{
    g_autoptr(Entry) entry = entry_with("package", varied);
    g_autoptr(Package) usual = package_load(entry, NULL, NULL, NULL);
    g_autoptr(Package) old = package_load(entry, WORDS("old"), NULL, NULL);

    g_assert_cmpstr(package_version(usual), ==, "2");
    g_assert_cmpstrv(old->chosen, WORDS("old"));
    g_assert_cmpstrv(old->provider.tags, WORDS("old", "legacy"));
    g_assert_cmpstr(old->customize.static_lib, ==, "lib1.a");
}

static void test_bad_packages_are_refused(void)
{
    g_autoptr(Entry) entry = entry_with("package", varied),
                     typed = entry_with("package", "{'env': []}");
    g_autoptr(GError) clash = NULL, wrong = NULL;

    g_assert_null(package_load(entry, WORDS("old", "new"), NULL, &clash));
    g_assert_error(clash, CKX_ERROR, CKX_USAGE);
    g_assert_null(package_load(typed, NULL, NULL, &wrong));
    g_assert_nonnull(strstr(wrong->message, "\"env\""));
}

UNIT_SUITE()
{
    g_test_add_func("/deps/requirements-take-lists-in-either-form",
                    test_requirements_take_lists_in_either_form);
    g_test_add_func("/deps/conditions-choose-requirements-and-add-tags",
                    test_conditions_choose_requirements_and_add_tags);
    g_test_add_func("/deps/a-command-adds-and-drops-requirements",
                    test_a_command_adds_and_drops_requirements);
    g_test_add_func("/deps/a-bound-compares-only-its-own-parts",
                    test_a_bound_compares_only_its_own_parts);
    g_test_add_func("/deps/a-selector-narrows-a-need", test_a_selector_narrows_a_need);
    g_test_add_func("/deps/an-env-keeps-its-identity-when-stored",
                    test_an_env_keeps_its_identity_when_stored);
    g_test_add_func("/deps/a-variation-displaces-the-default",
                    test_a_variation_displaces_the_default);
    g_test_add_func("/deps/bad-packages-are-refused", test_bad_packages_are_refused);
}
