#include "record/profile.h"

#include <string.h>

#include "base/fs.h"
#include "base/text.h"

#define LARGEST_PROFILE ((size_t)256 << 20)
#define MOST_FRAMES 4096
#define MOST_MICROSECONDS ((guint64)1 << 50)

static const char *fault_of_stack(const char *stack)
{
    int frames = 1;

    for (const char *at = stack; (at = strchr(at, ';')); at++)
        frames++;
    if (frames > MOST_FRAMES)
        return "has more than " G_STRINGIFY(MOST_FRAMES) " frames";
    return !*stack || *stack == ';' || strstr(stack, ";;") || g_str_has_suffix(stack, ";")
               ? "has a frame with no name"
               : NULL;
}

bool profile_parse(char *text, size_t length, StackVisitor *visit, void *data, GError **err)
{
    if (!g_utf8_validate_len(text, length, NULL))
        return fail(err, "it is not text");
    if (!text_after(strsep(&text, "\n"), PROFILE_FIRST_WORDS))
        return fail(err, "line 1 is not that of a profile that this ckx can read");
    for (int number = 2; !text_is_empty(text); number++) {
        char *line = g_strchomp(strsep(&text, "\n")), *weight = strrchr(line, ' ');
        guint64 microseconds;
        if (text_equal(line, PROFILE_LAST_LINE))
            return text_is_empty(text) || fail(err, "it goes on after its end, at line %d", number);
        if (!weight ||
            !g_ascii_string_to_unsigned(weight + 1, 10, 0, MOST_MICROSECONDS, &microseconds, NULL))
            return fail(err, "line %d does not end in a number of microseconds", number);
        *weight = '\0';
        if (fault_of_stack(line))
            return fail(err, "line %d %s", number, fault_of_stack(line));
        visit(line, (double)microseconds / 1e6, data);
    }
    return fail(err, "it is cut short");
}

bool profile_read(const char *dir, StackVisitor *visit, void *data, GError **err)
{
    g_autofree char *path = fs_join(dir, PROFILE_FILE);
    size_t length;
    g_autofree char *text = fs_read(path, LARGEST_PROFILE, &length, err);

    return text && (profile_parse(text, length, visit, data, err) || fail_in(err, "%s: ", path));
}

bool frame_unmark(char *name)
{
    bool marked = g_str_has_suffix(name, INLINED_MARK);

    if (marked)
        name[strlen(name) - strlen(INLINED_MARK)] = '\0';
    return marked;
}
