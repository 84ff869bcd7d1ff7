#pragma once

/*
 * Where the second file first differs from the first, in words; NULL if it does not. With a
 * tolerance, numbers may differ by that fraction of the larger one, or by that much below 1.
 */
char *output_difference(const char *expected_path, const char *actual_path, double tolerance);
