/* The preloaded library's view of the process that it is in. None of this changes errno. */
#pragma once

#include "observe/log.h"

/* NULL if the process is not observed. */
Log *process_log(void);
const char *process_name(void);
/* For a call that succeeded. */
void process_note(EventKind kind, int at, const char *path);
void process_note_open(int at, const char *path, int flags);
void process_note_stat(int at, const char *path);
/* These two only where look-ups are wanted. A relative path is taken to be the build's own. */
void process_note_lookup(const char *path);
void process_note_symlink(int at, const char *path);
void process_note_new_dir(void);
/* dlopen cannot be wrapped, since it searches by its caller. So the loader's list is read. */
void process_note_libraries(void);
/* The last that was noted may be about to be unloaded. */
void process_forget_libraries(void);
