/* The file in which --trace=cpu keeps one run's stacks: see docs/reference/profiles.md. */
#pragma once

#include "base/error.h"

#define PROFILE_FILE "stacks.txt"
#define PROFILE_FIRST_WORDS "# ckx profile 1, sampled by "
#define PROFILE_LAST_LINE "# end"
#define INLINED_MARK "_[i]"
#define TRUNCATED_FRAME "[callers unknown]"

/* Of an export, so that ckx knows the file again. */
#define SPEEDSCOPE_FIRST_LINE                                                                      \
    "{\"exporter\": \"ckx\", \"$schema\": \"https://www.speedscope.app/file-format-schema.json\","

/* The metrics of a sampled run. */
#define SAMPLE_COUNT "cpu.samples"
#define SAMPLED_TIME "cpu.sampled_time"

/* `stack` is the names of the frames, outermost first, with semicolons between them. */
typedef void StackVisitor(const char *stack, double seconds, void *data);

/* `dir` is the folder of one run's trace. After an error, some stacks may have been visited. */
bool profile_read(const char *dir, StackVisitor *visit, void *data, GError **err);
/* Changes the text. */
bool profile_parse(char *text, size_t length, StackVisitor *visit, void *data, GError **err);
/* Takes the mark off a frame's name, and returns whether it had one. */
bool frame_unmark(char *name);
