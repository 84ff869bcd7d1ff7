#include <string.h>

#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/words.h"
#include "suites.h"
#include "target/kinds.h"
#include "target/slurm.h"
#include "target/split.h"
#include "target/ssh.h"

static GPtrArray *parse_one(const char *text, GError **err)
{
    return targets_parse((GStrv)WORDS(text), err);
}

static void test_a_target_has_a_kind_an_address_and_variables(void)
{
    g_autoptr(GPtrArray) targets = targets_parse(
        (GStrv)WORDS("ssh://me@box:22,as=fast,env.N=1\\,2", "slurm", "slurm:gpu"), NULL);
    const Target *fast = targets->pdata[0], *any = targets->pdata[1], *gpu = targets->pdata[2];

    g_assert_true(target_kind(fast) == &ssh_kind);
    g_assert_cmpstr(fast->name, ==, "fast");
    g_assert_cmpstr(fast->address, ==, "ssh://me@box:22");
    g_assert_cmpstr(json_text(fast->set, "env.N"), ==, "1,2");
    g_assert_null(any->address);
    g_assert_cmpstr(gpu->address, ==, "gpu");
    g_assert_cmpuint(targets_count(targets, &slurm_kind), ==, 2);
}

static void test_bad_targets_are_refused(void)
{
    WORDS_EACH (text, WORDS("", "box", "slurm:", "ssh://-x", "ssh://a b", "local,ckx=x", "local,",
                            "local,as=")) {
        g_autoptr(GError) error = NULL;
        g_assert_null(parse_one(text, &error));
        g_assert_error(error, CKX_ERROR, CKX_USAGE);
    }
}

/* Each shard's variants by number, as in "0,1;2,3;". */
static void assert_split(const char *document, const char *target, int size, const char *expected)
{
    g_autoptr(cJSON) json = json_parse(document, strlen(document), "test", NULL);
    g_autoptr(Plan) plan = plan_parse(json, NULL, NULL);
    g_autoptr(GPtrArray) targets = parse_one(target, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    GPtrArray *shards = split_plan(plan, NULL, targets, size, NULL);

    LIST_EACH (Shard, shard, shards) {
        LIST_EACH (ShardVariant, variant, shard->variants)
            g_string_append_printf(text, "%d,", variant->number);
        text->str[text->len - 1] = ';';
    }
    list_free(&shard_type, shards);
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_compared_variants_stay_in_one_shard(void)
{
    const char *plan =
        "{\"cmd\": \"x {a} {b}\", \"vary\": {\"a\": [1, 2], \"b\": [1, 2, 3]}, \"by\": \"a\"}";

    assert_split(plan, "slurm", 1, "0,3;1,4;2,5;");
    assert_split(plan, "slurm", 4, "0,1,3,4;2,5;");
    assert_split(plan, "ssh://box", 1, "0,1,2,3,4,5;");
}

static void test_a_divided_comparison_repeats_its_baseline(void)
{
    assert_split("{\"cmd\": \"x {a}\", \"vary\": {\"a\": [1, 2, 3, 4, 5]}, \"by\": \"a\"}", "slurm",
                 3, "0,1,2;0,3,4;");
}

static void assert_sends(const Message *message, const char *expected)
{
    g_autoptr(cJSON) json = message_json(message);
    g_autofree char *line = json_print(json, JSON_COMPACT);

    g_assert_cmpstr(line, ==, expected);
}

static void test_messages_have_only_their_own_keys(void)
{
    assert_sends(&(Message){.go = true}, "{\"go\":true}");
    assert_sends(&(Message){.ckx_protocol = 1, .version = "9"},
                 "{\"ckx_protocol\":1,\"version\":\"9\"}");
    assert_sends(&(Message){.file = "f", .executable = MAYBE_NO},
                 "{\"file\":\"f\",\"executable\":false}");
}

static bool stamps(const char *header_keys, const char *variant)
{
    g_autoptr(Message) sent =
        message_parse("{\"order\": {\"header\": {\"id\": \"home\", \"seed\": 1}, \"variants\": "
                      "[{\"number\": 7, \"name\": \"a\"}]}}",
                      "test", NULL);
    g_autofree char *text = g_strdup_printf("{\"header\": {\"format\": 1, %s, \"variants\": [%s]}}",
                                            header_keys, variant);
    g_autoptr(Message) answer = message_parse(text, "test", NULL);
    g_autoptr(RecordingHeader) header = struct_copy(&header_type, answer->header);

    if (!order_stamp(sent->order, header, NULL))
        return false;

    const VariantDescription *first = header->variants->pdata[0];
    g_assert_cmpstr(header->id, ==, "home");
    g_assert_true(header->seed == 1 && first->number == 7 && !header->imported);
    g_assert_null(json_get(header->extra, "imported"));
    g_assert_cmpstr(first->point, !=, "../x");
    return true;
}

static void test_home_decides_what_a_worker_may_not(void)
{
    const char *keys = "\"id\": \"own\", \"seed\": 2, \"imported\": [{}], \"machine\": {\"id\": "
                       "\"0123456789abcdef\"}";

    g_assert_true(stamps(keys, "{\"name\": \"a\", \"point\": \"../x\"}"));
    g_assert_false(stamps(keys, "{\"name\": \"b\"}"));
    g_assert_false(stamps(keys, "7"));
    g_assert_true(stamps("\"imported\": {}, \"machine\": {\"id\": \"0123456789abcdef\"}",
                         "{\"name\": \"a\"}"));
    g_assert_false(stamps(keys, ""));
    g_assert_false(stamps("\"machine\": 3", "{\"name\": \"a\"}"));
}

UNIT_SUITE()
{
    g_test_add_func("/target/a-target-has-a-kind-an-address-and-variables",
                    test_a_target_has_a_kind_an_address_and_variables);
    g_test_add_func("/target/bad-targets-are-refused", test_bad_targets_are_refused);
    g_test_add_func("/target/compared-variants-stay-in-one-shard",
                    test_compared_variants_stay_in_one_shard);
    g_test_add_func("/target/a-divided-comparison-repeats-its-baseline",
                    test_a_divided_comparison_repeats_its_baseline);
    g_test_add_func("/target/messages-have-only-their-own-keys",
                    test_messages_have_only_their_own_keys);
    g_test_add_func("/target/home-decides-what-a-worker-may-not",
                    test_home_decides_what_a_worker_may_not);
}
