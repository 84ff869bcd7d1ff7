/* The normal distribution and Student's t. */
#pragma once

double normal_cdf(double z);
double normal_quantile(double p);
/* The value that Student's t exceeds, in either direction, with probability 1 - confidence. */
double t_critical(double confidence, double degrees_of_freedom);
