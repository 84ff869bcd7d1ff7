#include "table/restoration.h"

#include "base/text.h"

const char *const restore_mode_names[] = {"no", "yes", "both", NULL};

const StructType restoration_type =
    STRUCT_TYPE(Restoration, {FIELD_ENUM(Restoration, mode, restore_mode_names)},
                {FIELD_LIST(Restoration, usages, usage_type)}, {FIELD(Restoration, variants)},
                {FIELD(Restoration, low), .omit = true}, {FIELD(Restoration, high), .omit = true},
                {FIELD(Restoration, cached), .omit = true}, {FIELD(Restoration, rewritten)},
                {FIELD_EXTRA(Restoration, extra)});

const Usage *restoration_usage(const Restoration *restoration, const char *variant)
{
    int index = restoration && variant ? json_int(restoration->variants, variant, -1) : -1;

    return index >= 0 && (guint)index < list_length(restoration->usages)
               ? restoration->usages->pdata[index]
               : NULL;
}

bool restoration_applies(const Restoration *restoration, const cJSON *factors)
{
    return restoration && (restoration->mode == RESTORE_YES ||
                           (restoration->mode == RESTORE_BOTH &&
                            text_equal(json_text(factors, SOFTWARE_FACTOR), LEVEL_RECORDED)));
}

const PinnedPackage *usage_pin(const Usage *usage, const Software *software)
{
    LIST_EACH (const SoftwareEnvironment, environment, usage->environments) {
        LIST_EACH (const PinnedPackage, package, environment->packages) {
            if (package->origin == software->origin && text_equal(package->name, software->name) &&
                text_equal(package->version, software->version) && !package->unpinned)
                return package;
        }
    }
    return NULL;
}
