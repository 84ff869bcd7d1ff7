/* Timing a net on an installed BVLC Caffe, in place of our engine. */
#ifndef BVLC_H
#define BVLC_H

#include "settings.h"

/* Runs `caffe time`, prints a summary and writes the timer file. */
bool bvlc_time(const Settings *settings, CaffeError *err);

#endif
