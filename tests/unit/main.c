#include <glib.h>

#include "suites.h"

static void (*suites[64])(void);
static size_t suite_count;

void add_suite(void (*add_tests)(void))
{
    g_assert_cmpuint(suite_count, <, G_N_ELEMENTS(suites));
    suites[suite_count++] = add_tests;
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < suite_count; i++)
        suites[i]();
    return g_test_run();
}
