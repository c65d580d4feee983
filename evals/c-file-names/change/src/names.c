#include "names.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

char *with_suffix(const char *name, const char *suffix)
{
    size_t name_length = strlen(name);
    size_t suffix_length = strlen(suffix);
    if (suffix_length >= SIZE_MAX - name_length)
        return NULL;

    char *joined = malloc(name_length + suffix_length + 1);
    if (joined == NULL)
        return NULL;

    memcpy(joined, name, name_length);
    strcpy(joined + name_length, suffix);
    return joined;
}
