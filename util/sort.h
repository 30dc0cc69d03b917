#ifndef UTIL_SORT_H
#define UTIL_SORT_H

#include "util/arena.h"

/* A stable sort of pointers. The compiler cannot use qsort: its order of equal items varies, and
 * glibc's makes system calls that a confined worker may not. */
void sort_pointers(struct arena scratch, void **items, size_t count,
                   bool (*comes_before)(const void *a, const void *b));

#endif
