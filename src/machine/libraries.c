#include "machine/libraries.h"

#include <string.h>

#include "base/fs.h"
#include "base/launcher.h"
#include "base/words.h"

cJSON *libraries_at_start(const char *program, GStrv environment)
{
    g_autofree char *answer = launch_query(WORDS("ldd", program), AS_WORDS(environment));
    g_auto(GStrv) lines = text_split(answer, "\n");
    cJSON *libraries = cJSON_CreateObject();

    WORDS_EACH (line, lines) {
        char *arrow = strstr(line, " => "), *address = arrow ? g_strrstr(arrow, " (0x") : NULL;
        if (!address || address < arrow + 4)
            continue;
        *arrow = *address = '\0';

        /* The file behind the links carries the full version in its name. */
        g_autofree char *path = fs_real_path(arrow + 4);
        json_set_text(libraries, line, path);
    }
    return libraries;
}
