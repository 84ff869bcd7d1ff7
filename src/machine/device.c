#include "machine/device.h"

#include <string.h>

#include "base/launcher.h"
#include "base/paths.h"
#include "base/text.h"
#include "machine/device_format.h"

cJSON *devices_probe(GStrv environment, GError **err)
{
    static const char *const keys[] = {CLPROBE_FIELDS};
    g_autofree char *helper = path_of_helper("ckx-clprobe");
    g_autofree char *answer = launch_query(WORDS(helper), AS_WORDS(environment));
    g_auto(GStrv) lines = g_strsplit(answer ? answer : "", "\n", -1);

    if (!answer) {
        error_set(err, CKX_FAILED,
                  "an OpenCL driver crashed or hung while listing its devices (try %s)", helper);
        return NULL;
    }

    cJSON *devices = cJSON_CreateArray();
    for (char **line = lines; *line; line++) {
        /* Drivers print what they like, so our lines carry a mark. */
        const char *marked = text_after(*line, CLPROBE_MARK);
        g_auto(GStrv) fields = g_strsplit(marked ? marked : "", "\t", -1);
        if (g_strv_length(fields) != G_N_ELEMENTS(keys))
            continue;

        cJSON *device = json_push_object(devices);
        json_set_number(device, "number", json_length(devices) - 1);
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
            json_set_text(device, keys[i], g_strstrip(fields[i]));
    }
    return devices;
}

static bool is_type(const char *wanted)
{
    g_autofree char *lower = g_ascii_strdown(wanted, -1);
    return g_strv_contains(WORDS("gpu", "cpu", "accelerator"), lower);
}

static bool matches(const cJSON *device, const char *wanted)
{
    double number;

    if (is_type(wanted))
        return g_ascii_strcasecmp(json_text(device, "type"), wanted) == 0;
    if (text_to_number(wanted, &number) && number < 100) /* larger ones are model numbers */
        return json_number(device, "number") == number;
    return strcasestr(json_text(device, "name"), wanted) ||
           strcasestr(json_text(device, "platform"), wanted);
}

const cJSON *device_choose(const cJSON *devices, const char *wanted, GError **err)
{
    g_autoptr(GString) listing = g_string_new(NULL);
    const cJSON *first = NULL;
    int count = 0;

    if (!json_first(devices)) {
        error_set(err, CKX_NOT_FOUND,
                  "no OpenCL driver was found; install your GPU's, or PoCL to run on the CPU "
                  "(apt install pocl-opencl-icd)");
        return NULL;
    }
    JSON_EACH (device, devices) {
        if (matches(device, wanted ? wanted : "gpu") && !count++)
            first = device;
        g_string_append_printf(listing, "%s--device=%d is %s (%s)", listing->len ? "; " : "",
                               json_int(device, "number", 0), json_text(device, "name"),
                               json_text(device, "type"));
    }
    if (!wanted)
        return first ? first : json_first(devices);
    if (count == 1 || (count && is_type(wanted)))
        return first;
    error_set(err, count ? CKX_USAGE : CKX_NOT_FOUND, "%s OpenCL device matches \"%s\": %s",
              count ? "more than one" : "no", wanted, listing->str);
    return NULL;
}
