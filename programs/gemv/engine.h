/* One way to compute x = A x. A step that fails says why and ends the program. */
#ifndef ENGINE_H
#define ENGINE_H

#include "problem.h"

typedef struct {
    void (*open)(const Problem *); /* also reports ran_on */
    void (*compile)(void);         /* NULL if the engine has no such step */
    void (*upload)(void);
    void (*multiply)(void); /* may return before the product is done */
    /* Waits, and returns the seconds that the device spent on products since the last wait. */
    double (*wait)(void);
    void (*download)(float *x);
    void (*close)(void);
} Engine;

extern const Engine openblas_engine, opencl_engine, clblast_engine;

#endif
