/* Tables of numbers: CSV, TSV or columns set off by spaces, as spreadsheets and people save them.
 *
 *     kb_table *table;
 *     if (kb_table_read("data.csv", NULL, &table, &error) != KB_OK)
 *         return puts(error.message);
 *     const double *x = kb_table_column(table, kb_table_find(table, "x"));
 *     size_t n = kb_table_rows(table);
 *     ...
 *     kb_table_free(table);
 *
 * To see the names before choosing columns, call kb_table_open and then kb_table_load. Either way
 * the file is read once, from start to end. docs/input.md has the rules and the limits.
 */
#ifndef KOBAI_TABLE_H
#define KOBAI_TABLE_H

#include <kobai/input.h>

#include <stdint.h>

KB_BEGIN_PUBLIC

typedef enum kb_separator {
    KB_SEPARATOR_AUTO,
    KB_SEPARATOR_COMMA,
    KB_SEPARATOR_SEMICOLON,
    KB_SEPARATOR_TAB,
    KB_SEPARATOR_BAR,
    KB_SEPARATOR_SPACE, /* any run of spaces and tabs */
} kb_separator;

typedef enum kb_decimal {
    KB_DECIMAL_AUTO,
    KB_DECIMAL_POINT, /* 1,234.5 */
    KB_DECIMAL_COMMA, /* 1.234,5 */
} kb_decimal;

typedef enum kb_header {
    KB_HEADER_AUTO,
    KB_HEADER_YES, /* the first line that is read has the names */
    KB_HEADER_NO,  /* the first line that is read is a row */
} kb_header;

/* What to do with a row labelled Total or Mean, or a last row that is the sum of the others. */
typedef enum kb_totals {
    KB_TOTALS_REFUSE,
    KB_TOTALS_SKIP,
    KB_TOTALS_KEEP,
} kb_totals;

typedef struct kb_table_options {
    const char *columns; /* "a,b", "1,3" or "x=time,y=2": which, and under what names (NULL: all) */
    const char *encoding; /* a name that iconv knows (NULL: UTF-8, or UTF-16 with its BOM) */
    kb_separator separator;
    kb_decimal decimal;
    kb_header header;
    kb_totals totals;
    size_t skip_lines; /* lines at the top that are not looked at (0) */
    bool skip_missing; /* drop and count rows with an empty or non-numeric cell in use (false) */
} kb_table_options;

kb_table_options kb_table_defaults(void);

typedef struct kb_table kb_table;

/* Opens `path`, which may be gzipped or "-" for standard input, and reads as far as the names.
 * Any matrix of array.h is also a table, without a header. */
kb_status kb_table_open(const char *path, const kb_table_options *options, kb_table **table,
                        kb_error *error);

/* The columns, counted from 0: those that the options pick, in that order, or else all. Without a
 * header, two columns are named x and y, and any other number col1, col2, ... */
size_t kb_table_width(const kb_table *table);
const char *const *kb_table_names(const kb_table *table);
bool kb_table_has_header(const kb_table *table);

/* The column with exactly this name, or else the only one whose name differs just in letter case,
 * spaces, underscores or a closing unit in brackets: "time" finds "Time (s)". */
#define KB_NO_COLUMN SIZE_MAX
size_t kb_table_find(const kb_table *table, const char *name);

/* Before loading: reads a column's cells as labels, such as classes or the names of nodes. Each
 * number of the column is then the place of its cell in kb_table_labels. */
void kb_table_use_labels(kb_table *table, size_t column);

/* Reads the rows, once, and keeps `count` columns. With NULL it keeps those that the options pick,
 * or else the numeric ones, except one headed class, cluster, label, target or id (also as in
 * user_id or UserID), and a first one whose name is empty. */
kb_status kb_table_load(kb_table *table, const size_t *columns, size_t count, kb_error *error);

/* kb_table_open, and kb_table_load with NULL. */
kb_status kb_table_read(const char *path, const kb_table_options *options, kb_table **table,
                        kb_error *error);

/* After loading there is at least one row, and every number is finite. */
size_t kb_table_rows(const kb_table *table);
/* The numbers of a column, one after the other; NULL unless it was kept. */
const double *kb_table_column(const kb_table *table, size_t column);
/* The different labels of all such columns together, in the order in which they first appear. Those
 * of rows that skip_missing dropped are among them. */
const char *const *kb_table_labels(const kb_table *table, size_t *count);
/* The line of the file, counted from 1, on which a row starts. */
size_t kb_table_line(const kb_table *table, size_t row);
/* It lasts as long as the table. Before loading, only its `file` is set. */
const kb_input *kb_table_input(const kb_table *table);

void kb_table_free(kb_table *table);

KB_END_PUBLIC
#endif
