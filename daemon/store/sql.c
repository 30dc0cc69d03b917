#include "daemon/store/sql.h"

#include <assert.h>
#include <stdarg.h>

static void
note_result(struct sql *sql, int result)
{
    if (!sql->error && result != SQLITE_ROW && result != SQLITE_DONE)
        sql->error = result;
}

bool
sql_open(struct sql *sql, const char *name, int flags)
{
    *sql = (struct sql){0};
    flags |= SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_EXRESCODE;
    sql->error = sqlite3_open_v2(name, &sql->handle, flags, NULL);
    if (sql->error)
        return false;
    sqlite3_db_config(sql->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(sql->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sql_script(sql, "PRAGMA cell_size_check = ON");
    return !sql->error;
}

void
sql_close(struct sql *sql)
{
    for (size_t i = 0; i < ARRAY_LENGTH(sql->statements); i++)
        sqlite3_finalize(sql->statements[i].prepared);
    sqlite3_close(sql->handle);
    *sql = (struct sql){0};
}

void
sql_script(struct sql *sql, const char *format, ...)
{
    if (sql->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *script = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    sql->error = script ? sqlite3_exec(sql->handle, script, NULL, NULL, NULL) : SQLITE_NOMEM;
    sqlite3_free(script);
}

static sqlite3_stmt *
prepare(struct sql *sql, const char *text)
{
    size_t i = 0;
    while (sql->statements[i].prepared && sql->statements[i].text != text) {
        i++;
        assert(i < ARRAY_LENGTH(sql->statements));
    }
    sql->statements[i].text = text;
    if (!sql->statements[i].prepared)
        sql->error = sqlite3_prepare_v2(sql->handle, text, -1, &sql->statements[i].prepared, NULL);
    return sql->statements[i].prepared;
}

static int
bind_value(sqlite3_stmt *statement, int position, const struct sql_value *value)
{
    if (value->type == SQLITE_TEXT)
        return sqlite3_bind_text(statement, position, value->bytes, -1, SQLITE_STATIC);
    if (value->type == SQLITE_BLOB)
        return sqlite3_bind_blob(statement, position, value->bytes, value->number, SQLITE_STATIC);
    return sqlite3_bind_int64(statement, position, value->number);
}

sqlite3_stmt *
sql_bind(struct sql *sql, const char *text, const struct sql_value *values)
{
    sqlite3_stmt *statement = sql->error ? NULL : prepare(sql, text);
    for (int i = 0; i < sqlite3_bind_parameter_count(statement); i++)
        note_result(sql, bind_value(statement, i + 1, &values[i]));
    return statement;
}

bool
sql_next(struct sql *sql, sqlite3_stmt *statement)
{
    int result = sql->error ? SQLITE_DONE : sqlite3_step(statement);
    note_result(sql, result);
    if (result != SQLITE_ROW)
        sqlite3_reset(statement);
    return result == SQLITE_ROW;
}

int
sql_run(struct sql *sql, sqlite3_stmt *statement)
{
    while (sql_next(sql, statement))
        continue;
    return sql->error ? 0 : sqlite3_changes(sql->handle);
}

int64_t
sql_number(struct sql *sql, sqlite3_stmt *statement)
{
    int64_t number = sql_next(sql, statement) ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_reset(statement);
    return number;
}

int
sql_recover(struct sql *sql)
{
    int error = sql->error;
    sql->error = SQLITE_OK;
    if (error && sql->handle && !sqlite3_get_autocommit(sql->handle))
        sqlite3_exec(sql->handle, "ROLLBACK", NULL, NULL, NULL);
    return error;
}

const char *
sql_text(sqlite3_stmt *row, int column)
{
    const unsigned char *text = sqlite3_column_text(row, column);
    return text ? (const char *)text : "";
}

struct digest
sql_digest(sqlite3_stmt *row, int column)
{
    struct digest digest = {0};
    const void *bytes = sqlite3_column_blob(row, column);
    if (bytes && sqlite3_column_bytes(row, column) == sizeof digest)
        memcpy(&digest, bytes, sizeof digest);
    return digest;
}
