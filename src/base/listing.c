#include "base/listing.h"

#define MOST_LISTED 10

char *list_briefly(const cJSON *texts)
{
    GString *list = g_string_new(NULL);
    int count = 0;

    JSON_EACH (text, texts) {
        if (count++ < MOST_LISTED)
            g_string_append_printf(list, "%s%s", count > 1 ? ", " : "", text->valuestring);
    }
    if (count > MOST_LISTED)
        g_string_append_printf(list, ", and %d more", count - MOST_LISTED);
    return g_string_free(list, false);
}
