#include <glib.h>

#include "suites.h"

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_json_tests();
    add_plan_tests();
    add_stats_tests();
    return g_test_run();
}
