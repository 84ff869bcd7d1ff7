#include "machine/device.h"

#include <string.h>

#include "base/launcher.h"
#include "base/paths.h"
#include "base/text.h"
#include "machine/device_format.h"

GPtrArray *devices_list(GStrv environment, GError **err)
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

    GPtrArray *devices = g_ptr_array_new_with_free_func((GDestroyNotify)device_free);
    for (char **line = lines; *line; line++) {
        /* Drivers print what they like, so our lines carry a mark. */
        const char *marked = text_after(*line, CLPROBE_MARK);
        g_auto(GStrv) fields = g_strsplit(marked ? marked : "", "\t", -1);
        if (g_strv_length(fields) != G_N_ELEMENTS(keys))
            continue;

        g_autoptr(cJSON) said = cJSON_CreateObject();
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
            json_set_text(said, keys[i], g_strstrip(fields[i]));

        Device *device = list_add(&devices, device_read(said));
        device->number = (int)devices->len - 1;
    }
    return devices;
}

static bool is_type(const char *wanted)
{
    g_autofree char *lower = g_ascii_strdown(wanted, -1);
    return g_strv_contains(WORDS("gpu", "cpu", "accelerator"), lower);
}

static bool matches(const Device *device, const char *wanted)
{
    double number;

    if (is_type(wanted))
        return g_ascii_strcasecmp(device->type, wanted) == 0;
    if (text_to_number(wanted, &number) && number < 100) /* larger ones are model numbers */
        return device->number == number;
    return strcasestr(device->name, wanted) || strcasestr(device->platform, wanted);
}

const Device *devices_choose(const GPtrArray *devices, const char *wanted, GError **err)
{
    g_autoptr(GString) listing = g_string_new(NULL);
    const Device *first = NULL;
    int count = 0;

    if (!devices->len) {
        error_set(err, CKX_NOT_FOUND,
                  "no OpenCL driver was found; install your GPU's, or PoCL to run on the CPU "
                  "(apt install pocl-opencl-icd)");
        return NULL;
    }
    LIST_EACH (const Device, device, devices) {
        if (matches(device, wanted ? wanted : "gpu") && !count++)
            first = device;
        g_string_append_printf(listing, "%s--device=%d is %s (%s)", listing->len ? "; " : "",
                               device->number, device->name, device->type);
    }
    if (!wanted)
        return first ? first : devices->pdata[0];
    if (count == 1 || (count && is_type(wanted)))
        return first;
    error_set(err, count ? CKX_USAGE : CKX_NOT_FOUND, "%s OpenCL device matches \"%s\": %s",
              count ? "more than one" : "no", wanted, listing->str);
    return NULL;
}
