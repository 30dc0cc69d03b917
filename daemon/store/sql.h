/* An SQLite connection that keeps its prepared statements and its first error. After an error every
 * call does nothing, so a caller runs a whole transaction and then looks once. */
#ifndef DAEMON_STORE_SQL_H
#define DAEMON_STORE_SQL_H

#include "daemon/support/digest.h"

#include <sqlite3.h>

struct sql {
    sqlite3 *handle;
    int error; /* an extended result code, or SQLITE_OK */
    struct {
        const char *text;
        sqlite3_stmt *prepared;
    } statements[24];
};

struct sql_value {
    int type;
    const void *bytes;
    int64_t number; /* or the size of the bytes */
};

#define SQL_INTEGER(value) ((struct sql_value){SQLITE_INTEGER, NULL, value})
#define SQL_TEXT(string) ((struct sql_value){SQLITE_TEXT, string, -1})
#define SQL_BLOB(bytes, size) ((struct sql_value){SQLITE_BLOB, bytes, size})
#define SQL_DIGEST(pointer) SQL_BLOB(pointer, sizeof(struct digest))

/* A constant statement and its parameters, which must outlive its rows. */
#define SQL_QUERY(sql, text, ...) sql_bind(sql, text, (struct sql_value[]){{0}, __VA_ARGS__} + 1)
#define SQL_RUN(...) sql_run(SQL_FIRST(__VA_ARGS__, 0), SQL_QUERY(__VA_ARGS__))
#define SQL_NUMBER(...) sql_number(SQL_FIRST(__VA_ARGS__, 0), SQL_QUERY(__VA_ARGS__))
#define SQL_FIRST(first, ...) first

/* Even after failure, the connection must be closed. */
bool sql_open(struct sql *sql, const char *name, int flags);
void sql_close(struct sql *sql);

/* Several statements, formatted as by sqlite3_mprintf and not kept. */
void sql_script(struct sql *sql, const char *format, ...);

sqlite3_stmt *sql_bind(struct sql *sql, const char *text, const struct sql_value *values);

/* Steps to the next row. Whoever stops before false calls sqlite3_reset. */
bool sql_next(struct sql *sql, sqlite3_stmt *statement);

/* Gives the number of rows changed. */
int sql_run(struct sql *sql, sqlite3_stmt *statement);

/* The first column of the first row, or 0. */
int64_t sql_number(struct sql *sql, sqlite3_stmt *statement);

/* Rolls back whatever is open, and gives the error that it forgets. */
int sql_recover(struct sql *sql);

/* A damaged file can hold anything, so these accept any type: "" and zeroes stand in. */
const char *sql_text(sqlite3_stmt *row, int column);
struct digest sql_digest(sqlite3_stmt *row, int column);

#endif
