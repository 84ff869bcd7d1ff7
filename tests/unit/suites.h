#pragma once

void add_suite(void (*add_tests)(void));

/* Starts the function in which a file calls g_test_add_func. */
#define UNIT_SUITE()                                                                               \
    static void add_tests(void);                                                                   \
    __attribute__((constructor)) static void announce(void)                                        \
    {                                                                                              \
        add_suite(add_tests);                                                                      \
    }                                                                                              \
    static void add_tests(void)
