/*
 * Any function of the library may use the build's instruction set, so the CPU is checked before
 * main. install.sh preprocesses this file with the build's flags, and compiles it without them.
 */
#include "base/isa.h"

#include <stdio.h>
#include <stdlib.h>

enum { EXIT_UNAVAILABLE = 77 };

const char *isa_name(void)
{
#if defined(__AVX512F__)
    return "AVX-512";
#elif defined(__AVX2__) && defined(__FMA__)
    return "AVX2+FMA";
#elif defined(__AVX__)
    return "AVX";
#elif defined(__SSE4_2__)
    return "SSE4.2";
#elif defined(__SSE2__)
    return "SSE2";
#elif defined(__ARM_NEON)
    return "NEON";
#else
    return "scalar";
#endif
}

#define TEXT(word) #word
#define VALUE_TEXT(macro) TEXT(macro)

/* A feature's macro is 1 if the build may use it, and otherwise stands for itself. */
#define CHECK(macro, feature)                                                                      \
    if (VALUE_TEXT(macro)[0] == '1' && !__builtin_cpu_supports(feature))                           \
    return feature

static const char *missing_feature(void)
{
#if defined(CAFFE_FOREIGN_ISA)
    return VALUE_TEXT(CAFFE_FOREIGN_ISA);
#elif defined(__x86_64__) || defined(__i386__)
    __builtin_cpu_init();
    CHECK(__SSE3__, "sse3");
    CHECK(__SSSE3__, "ssse3");
    CHECK(__SSE4_1__, "sse4.1");
    CHECK(__SSE4_2__, "sse4.2");
    CHECK(__SSE4A__, "sse4a");
    CHECK(__POPCNT__, "popcnt");
    CHECK(__AVX__, "avx");
    CHECK(__AVX2__, "avx2");
    CHECK(__FMA__, "fma");
    CHECK(__FMA4__, "fma4");
    CHECK(__XOP__, "xop");
    CHECK(__BMI__, "bmi");
    CHECK(__BMI2__, "bmi2");
    CHECK(__AVX512F__, "avx512f");
    CHECK(__AVX512VL__, "avx512vl");
    CHECK(__AVX512BW__, "avx512bw");
    CHECK(__AVX512DQ__, "avx512dq");
    CHECK(__AVX512CD__, "avx512cd");
    CHECK(__AVX512VBMI__, "avx512vbmi");
    CHECK(__AVX512VBMI2__, "avx512vbmi2");
    CHECK(__AVX512VNNI__, "avx512vnni");
    CHECK(__GFNI__, "gfni");
#endif
    return NULL;
}

__attribute__((constructor)) static void check_cpu(void)
{
    const char *feature = missing_feature();
    if (!feature)
        return;
    fprintf(stderr, "caffe: lib-caffe was built for %s, which this CPU lacks\n", feature);
    exit(EXIT_UNAVAILABLE);
}
