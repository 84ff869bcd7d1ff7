/* Lists OpenCL devices. It declares the little it needs, so it builds without OpenCL's headers. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>

#include "machine/device_format.h"

#define MAX_HANDLES 64

enum {
    PLATFORM_NAME = 0x0902,
    DEVICE_TYPE = 0x1000,
    DEVICE_NAME = 0x102b,
    DEVICE_VENDOR = 0x102c,
    DRIVER_VERSION = 0x102d,
    DEVICE_VERSION = 0x102f,
    TYPE_CPU = 2,
    TYPE_GPU = 4,
};

typedef int32_t GetPlatforms(uint32_t room, void **platforms, uint32_t *count);
typedef int32_t GetDevices(void *platform, uint64_t type, uint32_t room, void **devices,
                           uint32_t *count);
typedef int32_t GetInfo(void *handle, uint32_t what, size_t room, void *value, size_t *size);

static GetInfo *platform_info, *device_info;

static void print_text(GetInfo *get, void *handle, uint32_t what)
{
    char text[1024] = "";

    get(handle, what, sizeof text - 1, text, NULL);
    putchar('\t');
    for (const char *p = text; *p; p++)
        putchar(*p == '\t' || *p == '\n' ? ' ' : *p);
}

static void print_device(void *platform, uint32_t platform_id, void *device, uint32_t device_id)
{
    uint64_t type = 0;

    device_info(device, DEVICE_TYPE, sizeof type, &type, NULL);
    printf("\n" CLPROBE_MARK "%u\t%u\t%s", platform_id, device_id,
           type & TYPE_CPU   ? "CPU"
           : type & TYPE_GPU ? "GPU"
                             : "accelerator");
    print_text(platform_info, platform, PLATFORM_NAME);
    print_text(device_info, device, DEVICE_NAME);
    print_text(device_info, device, DEVICE_VENDOR);
    print_text(device_info, device, DRIVER_VERSION);
    print_text(device_info, device, DEVICE_VERSION);
    putchar('\n');
    fflush(stdout);
}

int main(void)
{
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW), *platforms[MAX_HANDLES],
         *devices[MAX_HANDLES];
    uint32_t platform_count = 0;

    loader = loader ? loader : dlopen("libOpenCL.so", RTLD_NOW);
    if (!loader)
        return 0;

    GetPlatforms *get_platforms = (GetPlatforms *)dlsym(loader, "clGetPlatformIDs");
    GetDevices *get_devices = (GetDevices *)dlsym(loader, "clGetDeviceIDs");
    platform_info = (GetInfo *)dlsym(loader, "clGetPlatformInfo");
    device_info = (GetInfo *)dlsym(loader, "clGetDeviceInfo");
    if (!get_platforms || !get_devices || !platform_info || !device_info ||
        get_platforms(MAX_HANDLES, platforms, &platform_count) != 0)
        return 0;
    for (uint32_t p = 0; p < platform_count && p < MAX_HANDLES; p++) {
        uint32_t count = 0;
        if (get_devices(platforms[p], UINT32_MAX, MAX_HANDLES, devices, &count) != 0)
            continue;
        for (uint32_t d = 0; d < count && d < MAX_HANDLES; d++)
            print_device(platforms[p], p, devices[d], d);
    }
    return 0;
}
