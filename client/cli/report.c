#include "client/cli/commands.h"
#include "client/cli/print.h"
#include "client/inputs/program.h"

#include <stdlib.h>
#include <strings.h>

enum { COLUMN_FILE, COLUMN_STATUS, COLUMN_STAGE, FIRST_MEASURE, COLUMN_COUNT = FIRST_MEASURE + 4 };
enum { MEASURE_COUNT = COLUMN_COUNT - FIRST_MEASURE, CELL_LIMIT = 32, WORST_COUNT = 10 };

static const char *const column_names[COLUMN_COUNT] = {"file", "status", "stage", "instructions",
                                                       "gprs", "local",  "bytes"};

struct row {
    const char *file;
    const char *stage; /* NULL if the file did not compile */
    long long measures[MEASURE_COUNT];
};

struct table {
    VECTOR(struct row) rows;
};

struct pair {
    const struct row *before;
    const struct row *after;
};

struct comparison {
    VECTOR(struct pair) pairs;
    VECTOR(const struct row *) lost;
    size_t gained_count;
};

/* A spreadsheet may have added quotes or blanks. */
static char *
trim(char *cell)
{
    cell += strspn(cell, " \"");
    size_t length = strlen(cell);
    while (length && strchr(" \"", cell[length - 1]))
        cell[--length] = '\0';
    return cell;
}

/* Finds where the header puts each column. Gives NULL, or the name of one that it lacks. */
static const char *
find_columns(char *const *cells, size_t count, size_t places[COLUMN_COUNT])
{
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        size_t place = 0;
        while (place < count && strcasecmp(cells[place], column_names[column]) != 0)
            place++;
        if (place == count)
            return column_names[column];
        places[column] = place;
    }
    return NULL;
}

/* Gives NULL, or the name of a column that is missing or wrong. */
static const char *
read_row(char *const *cells, size_t count, const size_t places[COLUMN_COUNT], struct row *row)
{
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        if (places[column] >= count)
            return column_names[column];

    const char *status = cells[places[COLUMN_STATUS]];
    int stage = stage_of_name(cells[places[COLUMN_STAGE]]);
    *row = (struct row){cells[places[COLUMN_FILE]]};
    if (!strcasecmp(status, "failed") || !strcasecmp(status, "no-code"))
        return NULL;
    if (strcasecmp(status, "ok") != 0 || stage == NV50CC_NONE)
        return column_names[stage == NV50CC_NONE ? COLUMN_STAGE : COLUMN_STATUS];

    row->stage = stage_name(stage);
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        char *cell = cells[places[FIRST_MEASURE + i]], *end;
        row->measures[i] = strtoll(cell, &end, 10);
        if (end == cell || *end || row->measures[i] < 0 || row->measures[i] > INT32_MAX)
            return column_names[FIRST_MEASURE + i];
    }
    return NULL;
}

static int
compare_rows(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    return strcmp(a->file, b->file) ?: strcmp(a->stage, b->stage);
}

/* Keeps the rows that compiled, sorted. */
static const char *
read_table(struct arena *arena, const char *path, struct table *table)
{
    struct input_file file;
    const char *error = input_file_read(arena, path, &file);
    if (error)
        return error;

    size_t places[COLUMN_COUNT];
    char *rest = (char *)file.text;
    for (size_t number = 1; rest; number++) {
        char *line = strsep(&rest, "\n"), *cells[CELL_LIMIT];
        if (!line[strspn(line, " \t")] && number > 1)
            continue;
        size_t count = 0;
        while (line && count < CELL_LIMIT)
            cells[count++] = trim(strsep(&line, "\t"));

        struct row row = {0};
        const char *missing =
            number == 1 ? find_columns(cells, count, places) : read_row(cells, count, places, &row);
        if (missing)
            return arena_printf(arena, "%s:%zu: '%s' is not as `nv50cc stats` prints it", path,
                                number, missing);
        if (row.stage)
            VECTOR_PUSH(arena, &table->rows, row);
    }
    if (table->rows.count)
        qsort(table->rows.items, table->rows.count, sizeof(struct row), compare_rows);
    return NULL;
}

static struct comparison
match_rows(struct arena *arena, const struct table *before, const struct table *after)
{
    struct comparison comparison = {0};
    size_t next = 0;
    for (size_t i = 0; i < before->rows.count; i++) {
        const struct row *row = &before->rows.items[i];
        while (next < after->rows.count && compare_rows(&after->rows.items[next], row) < 0)
            next++;
        if (next < after->rows.count && !compare_rows(&after->rows.items[next], row))
            VECTOR_PUSH(arena, &comparison.pairs, (struct pair){row, &after->rows.items[next++]});
        else
            VECTOR_PUSH(arena, &comparison.lost, row);
    }
    comparison.gained_count = after->rows.count - comparison.pairs.count;
    return comparison;
}

static long long
growth(const struct pair *pair, size_t measure)
{
    return pair->after->measures[measure] - pair->before->measures[measure];
}

static void
print_totals(const struct comparison *comparison)
{
    printf("%-12s %10s %10s %8s %7s %7s\n", "", "before", "after", "change", "helped", "hurt");
    for (size_t measure = 0; measure < MEASURE_COUNT; measure++) {
        long long before = 0, after = 0;
        size_t helped = 0, hurt = 0;
        for (size_t i = 0; i < comparison->pairs.count; i++) {
            const struct pair *pair = &comparison->pairs.items[i];
            before += pair->before->measures[measure];
            after += pair->after->measures[measure];
            helped += growth(pair, measure) < 0;
            hurt += growth(pair, measure) > 0;
        }
        printf("%-12s %10lld %10lld %+7.2f%% %7zu %7zu\n", column_names[FIRST_MEASURE + measure],
               before, after, after == before ? 0 : 100.0 * (after - before) / before, helped,
               hurt);
    }
    printf("\n%u shaders in both, %u only before, %zu only after\n", comparison->pairs.count,
           comparison->lost.count, comparison->gained_count);
}

static void
print_shader(const struct row *row)
{
    print_name(stdout, row->stage);
    fputs(" of ", stdout);
    print_name(stdout, row->file);
    putchar('\n');
}

static int
compare_growth(const void *left, const void *right, void *measure)
{
    const struct pair *a = left, *b = right;
    long long difference = growth(b, *(size_t *)measure) - growth(a, *(size_t *)measure);
    return difference ? (difference > 0) - (difference < 0) : compare_rows(a->before, b->before);
}

static void
print_worst(struct comparison *comparison, size_t measure)
{
    struct pair *pairs = comparison->pairs.items;
    qsort_r(pairs, comparison->pairs.count, sizeof *pairs, compare_growth, &measure);
    for (size_t i = 0;
         i < MIN(comparison->pairs.count, WORST_COUNT) && growth(&pairs[i], measure) > 0; i++) {
        if (!i)
            printf("\nmost hurt in %s:\n", column_names[FIRST_MEASURE + measure]);
        printf("%+7lld  %lld -> %lld  ", growth(&pairs[i], measure),
               pairs[i].before->measures[measure], pairs[i].after->measures[measure]);
        print_shader(pairs[i].before);
    }
}

int
command_report(struct arena *arena, int argc, char **argv)
{
    static const struct argp parser = {
        .args_doc = "BEFORE.tsv AFTER.tsv",
        .doc = "Compares two outputs of `nv50cc stats`: the totals over the shaders in both, how "
               "many were helped and hurt, and the worst cases.",
    };
    struct operands paths = parse_command_line(&parser, argc, argv, NULL, 2, 2);

    struct table before = {0}, after = {0};
    const char *error =
        read_table(arena, paths.items[0], &before) ?: read_table(arena, paths.items[1], &after);
    struct comparison comparison = match_rows(arena, &before, &after);
    if (error || !comparison.pairs.count) {
        complain("%s", error ?: "no shader compiled in both; are the files named alike?");
        return EXIT_USAGE;
    }

    print_totals(&comparison);
    for (size_t measure = 0; measure < MEASURE_COUNT; measure++)
        print_worst(&comparison, measure);
    for (size_t i = 0; i < MIN(comparison.lost.count, WORST_COUNT); i++) {
        fputs(i ? "  " : "\nno longer compiled:\n  ", stdout);
        print_shader(comparison.lost.items[i]);
    }
    return EXIT_SUCCESS;
}
