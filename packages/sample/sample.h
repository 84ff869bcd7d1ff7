#pragma once

/* 1 + 2 + ... + n */
long sample_sum(long n);
