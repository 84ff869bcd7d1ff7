#include "table/usage.h"

const char *const origin_names[] = {"file", "dpkg", "conda", "pip", NULL};
static const char *const role_names[] = {"blas",    "compiler", "framework", "program",
                                         "library", "other",    NULL};

const StructType software_type =
    STRUCT_TYPE(Software, {FIELD(Software, name)}, {FIELD(Software, version)},
                {FIELD(Software, build)}, {FIELD_ENUM(Software, origin, origin_names)},
                {FIELD_ENUM(Software, role, role_names), .initial = ROLE_OTHER},
                {FIELD(Software, path)}, {FIELD_EXTRA(Software, extra)});

const StructType pinned_package_type =
    STRUCT_TYPE(PinnedPackage, {FIELD(PinnedPackage, name)}, {FIELD(PinnedPackage, version)},
                {FIELD_ENUM(PinnedPackage, origin, origin_names)}, {FIELD(PinnedPackage, build)},
                {FIELD(PinnedPackage, channel)}, {FIELD(PinnedPackage, subdir)},
                {FIELD(PinnedPackage, file)}, {FIELD(PinnedPackage, sha256)},
                {FIELD(PinnedPackage, unpinned)}, {FIELD_EXTRA(PinnedPackage, extra)});

const StructType software_environment_type = STRUCT_TYPE(
    SoftwareEnvironment, {FIELD(SoftwareEnvironment, prefix)},
    {FIELD(SoftwareEnvironment, links), .omit = true},
    {FIELD_ENUM(SoftwareEnvironment, origin, origin_names)}, {FIELD(SoftwareEnvironment, python)},
    {FIELD(SoftwareEnvironment, home)}, {FIELD(SoftwareEnvironment, system_packages), .omit = true},
    {FIELD(SoftwareEnvironment, on_path), .omit = true},
    {FIELD_LIST(SoftwareEnvironment, packages, pinned_package_type)},
    {FIELD_EXTRA(SoftwareEnvironment, extra)});

const StructType usage_type =
    STRUCT_TYPE(Usage, {FIELD_LIST(Usage, software, software_type)},
                {FIELD_LIST(Usage, environments, software_environment_type)}, {FIELD(Usage, files)},
                {FIELD(Usage, unseen)}, {FIELD(Usage, same_as), .initial = -1, .omit = true},
                {FIELD_EXTRA(Usage, extra)});

const char *origin_name(Origin origin)
{
    return origin_names[origin];
}

int software_compare(const void *left, const void *right)
{
    const Software *a = *(Software *const *)left, *b = *(Software *const *)right;
    int order = a->role != b->role ? (int)a->role - (int)b->role : g_strcmp0(a->name, b->name);

    order = order ? order : g_strcmp0(a->version, b->version);
    return order ? order : g_strcmp0(a->build, b->build);
}
