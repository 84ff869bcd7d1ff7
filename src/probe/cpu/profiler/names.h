/* Names for functions that stay the same from one build, or one run, to the next. */
#pragma once

/* A copy that lasts, as do the next two results. GLib's own table leaks each time that it grows. */
const char *name_intern(const char *name);
const char *name_of_symbol(const char *symbol);
/* For a line of a perf map. */
const char *name_of_generated(const char *text);
