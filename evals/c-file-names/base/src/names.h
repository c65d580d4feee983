#ifndef NAMES_H
#define NAMES_H

/* The name with the suffix after it, which the caller frees. NULL when there is no memory. */
char *with_suffix(const char *name, const char *suffix);

#endif
