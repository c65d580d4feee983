#include "names.h"

#include <stdio.h>
#include <stdlib.h>

#define NAME_BYTES 256

char *with_suffix(const char *name, const char *suffix)
{
    char *joined = malloc(NAME_BYTES);
    if (joined == NULL)
        return NULL;

    snprintf(joined, NAME_BYTES, "%s%s", name, suffix);
    return joined;
}
