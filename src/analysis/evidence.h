/* What a report shows beyond the findings of an analysis: see docs/reports.md. */
#pragma once

#include "analysis/findings/findings.h"
#include "analysis/question.h"

/* Up to this many variants, or comparisons, are all drawn; of more, the best few. */
#define MOST_DRAWN 40
#define BEST_DRAWN 15
#define MOST_METRICS_DRAWN 6
#define MOST_SAMPLES 100

/* Sets the members that are for a report, but for the timelines and the selection. */
void add_evidence(Findings *findings, const Table *table, const Question *question);

/* Going away, from here on. */
static inline void rewrite_findings(cJSON *json, const Findings *findings)
{
    g_autoptr(cJSON) written = findings_json(findings);
    cJSON *old = json->child;

    json->child = written->child;
    written->child = old;
}
static inline void add_evidence_json(cJSON *json, const Table *table, const Question *question)
{
    g_autoptr(Findings) findings = findings_read(json);

    add_evidence(findings, table, question);
    rewrite_findings(json, findings);
}
static inline GHashTable *variants_by_name(const cJSON *findings)
{
    GHashTable *by_name = g_hash_table_new(g_str_hash, g_str_equal);

    JSON_EACH (variant, json_get(findings, "variants"))
        g_hash_table_insert(by_name, (void *)json_text_or(variant, "name", ""), variant);
    return by_name;
}
static inline const char *first_compared(const cJSON *findings)
{
    return json_first(json_get(findings, "compared_metrics"))->valuestring;
}
#define findings_metric(f)                                                                         \
    _Generic((f), cJSON *: first_compared, const cJSON *: first_compared, default: findings_metric)(f)
#define add_evidence(x, ...)                                                                       \
    _Generic((x), cJSON *: add_evidence_json, const cJSON *: add_evidence_json, default: add_evidence)(x, ##__VA_ARGS__)
