/* Which variants a page lists, and the short names that make their rows fit. */
#pragma once

#include "report/terminal.h"

Page page_new(GString *out, const cJSON *findings, TerminalOptions options);
void page_clear(Page *page);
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
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Page, page_clear)
