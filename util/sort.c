#include "util/sort.h"

static void
merge_sort(void **items, void **spare, size_t count,
           bool (*comes_before)(const void *a, const void *b))
{
    if (count < 2)
        return;
    size_t half = count / 2;
    merge_sort(items, spare, half, comes_before);
    merge_sort(items + half, spare, count - half, comes_before);

    memcpy(spare, items, half * sizeof *items);
    for (size_t left = 0, right = half, next = 0; left < half; next++) {
        bool from_right = right < count && comes_before(items[right], spare[left]);
        items[next] = from_right ? items[right++] : spare[left++];
    }
}

void
sort_pointers(struct arena scratch, void **items, size_t count,
              bool (*comes_before)(const void *a, const void *b))
{
    merge_sort(items, ARENA_JUNK_ARRAY(&scratch, void *, count / 2), count, comes_before);
}
