/* The least that a search without an index can do: read and parse each entry's description. */
#include <cJSON.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static char text[1 << 16];
    DIR *module = argc == 2 ? opendir(argv[1]) : NULL;

    if (!module)
        return 2;
    for (struct dirent *entry; (entry = readdir(module));) {
        char path[4096];
        if (entry->d_name[0] == '.')
            continue;
        snprintf(path, sizeof path, "%s/%s/.cm/meta.json", argv[1], entry->d_name);

        int fd = open(path, O_RDONLY);
        ssize_t length = fd < 0 ? -1 : read(fd, text, sizeof text);
        cJSON *meta = length > 0 ? cJSON_ParseWithLength(text, (size_t)length) : NULL;
        if (!meta)
            return 1;
        cJSON_Delete(meta);
        close(fd);
    }
    return closedir(module) != 0;
}
