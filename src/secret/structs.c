#include "secret/structs.h"

#include "secret/secrets.h"

bool conceal_struct(const StructType *type, void *object)
{
    g_autoptr(cJSON) json = struct_json(type, object);

    if (!conceal_record(secrets(), json))
        return false;
    struct_clear(type, object);
    struct_init(type, object);
    struct_read_into(type, json, object);
    return true;
}
