/* Everything said to the user beside the result. It all goes to stderr. */
#pragma once

#include "base/error.h"

void notice_set_quiet(bool quiet);
/* Holds back notices for a while, but not warnings or a terminal's progress line. */
void notice_hush(bool hushed);
bool notice_is_quiet(void);
/* With --out=json a script is reading, so nothing is asked. */
void notice_forbid_questions(void);

void notice(const char *format, ...) G_GNUC_PRINTF(1, 2);
void warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* One line that the next message overwrites; on anything but a terminal, an ordinary line. */
void notice_progress(const char *line);
void notice_end_progress(void);
bool notice_on_terminal(void);
int terminal_columns(int fd);

bool can_ask(void);
bool ask_yes(const char *question);
/* The index chosen, or -1. */
int ask_choice(const char *question, const GPtrArray *choices);
