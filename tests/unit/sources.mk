unit_tests_SOURCES = \
	tests/unit/main.c \
	tests/unit/suites.h \
	tests/unit/test_analysis.c \
	tests/unit/test_blocks.c \
	tests/unit/test_bundle.c \
	tests/unit/test_deps.c \
	tests/unit/test_duets.c \
	tests/unit/test_facts.c \
	tests/unit/test_fields.c \
	tests/unit/test_import.c \
	tests/unit/test_json.c \
	tests/unit/test_owners.c \
	tests/unit/test_plan.c \
	tests/unit/test_plan_keys.c \
	tests/unit/test_probe.c \
	tests/unit/test_redact.c \
	tests/unit/test_search_stages.c \
	tests/unit/test_sections.c \
	tests/unit/test_stats.c \
	tests/unit/test_steps.c \
	tests/unit/test_table.c \
	tests/unit/test_target.c \
	tests/unit/test_traces.c \
	tests/unit/test_variation.c \
	tests/unit/test_workload.c \
	tests/unit/test_writers.c
