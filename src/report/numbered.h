/* Lists and tables whose entries or rows are known by their numbers, such as labels and clusters.
 */
#ifndef KB_REPORT_NUMBERED_H
#define KB_REPORT_NUMBERED_H

#include "report/document.h"

enum {
    KB_NUMBERS_FOR_PEOPLE = 30 /* in a list; a longer one is for JSON and CSV alone */
};

/* A list of whole numbers, or of the names that they pick unless `names` is NULL. */
void kb_add_labels(kb_document *doc, const char *label, const char *key, const size_t *indices,
                   size_t count, const char *const *names);

/* A table for people that is filled row after row, and headed column after column. Without memory
 * the document has failed, and the calls do nothing. */
typedef struct kb_growing_table {
    kb_document *doc;
    kb_text heads, row_names; /* each with its NUL */
    double *cells;
    size_t cols, count, capacity;
} kb_growing_table;

__attribute__((format(printf, 2, 3))) void kb_table_head(kb_growing_table *table,
                                                         const char *format, ...);
/* For every row, or for none. */
__attribute__((format(printf, 2, 3))) void kb_table_name_row(kb_growing_table *table,
                                                             const char *format, ...);
/* A column for each of the document's first `count` variables. */
void kb_table_head_variables(kb_growing_table *table, size_t count);
void kb_table_cells(kb_growing_table *table, const double *cells, size_t count);

static inline void kb_table_cell(kb_growing_table *table, double cell)
{
    kb_table_cells(table, &cell, 1);
}

/* Adds the table to its document and releases it. `row_names`, which may be NULL, is for rows that
 * were not named one by one. */
void kb_table_finish(kb_growing_table *table, const char *label, const char *const *row_names);

#endif
