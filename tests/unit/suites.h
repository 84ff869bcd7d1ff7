#pragma once

void add_json_tests(void);
void add_plan_tests(void);
void add_stats_tests(void);
