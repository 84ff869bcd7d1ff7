/* Findings for a terminal. Renderers compute nothing. */
#pragma once

#include "base/json.h"

typedef struct {
    int width;
    bool all_metrics; /* and all variants, and texts in full */
    int top;          /* list only this many variants; 0 leaves it to their number */
} TerminalOptions;

void print_findings(GString *out, const cJSON *findings, TerminalOptions options);
/* What --dry_run shows. */
void print_outline(GString *out, const cJSON *outline, int width);
void print_checkup(GString *out, const cJSON *checkup, int width);

/* Levels that are too long for a table get short names, such as [1], and a legend. */
typedef struct {
    GString *out;
    const cJSON *findings;
    TerminalOptions options;
    GPtrArray *listed; /* the variants that get a row, in order */
    guint total;
    bool best_first;
    GHashTable *places, *short_levels, *short_factors;
} Page;

Page page_new(GString *out, const cJSON *findings, TerminalOptions options);
void page_clear(Page *page);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Page, page_clear)

/* `figures_width` is what a row needs beside its levels. */
void print_legend(const Page *page, int figures_width);
/* The variant's row from 1, or 0 if it has none. */
guint page_place(const Page *page, const char *variant_name);
/* Printable, and without --all cut to this many characters, or to about two lines. */
char *page_clip_to(const Page *page, const char *text, long most);
char *page_clip(const Page *page, const char *text);
/* A long name is spelled with the short names of its levels. */
char *page_variant_name(const Page *page, const cJSON *variant);
bool page_level_is_number(const Page *page, const char *level);
const char *page_factor(const Page *page, const char *factor);
const char *page_level(const Page *page, const char *level);
void print_comparisons(const Page *page, const char *metric);
void print_study(const Page *page);
void print_replay(const Page *page);
void print_trends(const Page *page);
/* How a search chose its winner. False if it has no confirmation whose tables could follow. */
bool print_search(const Page *page);
/* What the confirmation says; or, where there was no search, any Pareto front. */
void print_search_outcome(const Page *page);
/* Whether that sentence gives the one comparison of this metric. */
bool search_outcome_covers(const Page *page, const char *metric);
