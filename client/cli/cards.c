#include "client/cli/cards.h"

#include "api/nv50cc.h"
#include "util/macros.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { VENDOR_NVIDIA = 0x10de, CLASS_DISPLAY = 0x03 };

/* PCI device ids, from envytools' list. */
static const struct {
    uint16_t first, last;
    enum nv50cc_chip chip;
} devices[] = {
    {0x0190, 0x019f, NV50CC_CHIP_G80},   /* G80 */
    {0x0400, 0x042f, NV50CC_CHIP_G84},   /* G84, G92, G86 */
    {0x05e0, 0x05ff, NV50CC_CHIP_GT200}, /* G200 */
    {0x0600, 0x065f, NV50CC_CHIP_G84},   /* G92, G94, G96 */
    {0x06e0, 0x06ff, NV50CC_CHIP_G84},   /* G98 */
    {0x0840, 0x087f, NV50CC_CHIP_GT200}, /* MCP77, MCP79 */
    {0x08a0, 0x08bf, NV50CC_CHIP_GT215}, /* MCP89 */
    {0x0a20, 0x0a3f, NV50CC_CHIP_GT215}, /* GT216 */
    {0x0a60, 0x0a7f, NV50CC_CHIP_GT215}, /* GT218 */
    {0x0ca0, 0x0cbf, NV50CC_CHIP_GT215}, /* GT215 */
    {0x10c0, 0x10df, NV50CC_CHIP_GT215}, /* GT218 */
};

/* 0 if it cannot be read. */
static unsigned long
read_attribute(const char *folder, const char *device, const char *name)
{
    char path[PATH_MAX], line[32];
    snprintf(path, sizeof path, "%s/%s/%s", folder, device, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    unsigned long value = fgets(line, sizeof line, file) ? strtoul(line, NULL, 16) : 0;
    fclose(file);
    return value;
}

unsigned
chips_of_cards(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return 0;

    unsigned found = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (read_attribute(folder, entry->d_name, "vendor") != VENDOR_NVIDIA ||
            read_attribute(folder, entry->d_name, "class") >> 16 != CLASS_DISPLAY)
            continue;
        unsigned long id = read_attribute(folder, entry->d_name, "device");
        for (size_t i = 0; i < ARRAY_LENGTH(devices); i++)
            if (id >= devices[i].first && id <= devices[i].last)
                found |= 1u << devices[i].chip;
    }
    closedir(listing);
    return found;
}
