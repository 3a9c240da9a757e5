/* The inside of a document, for the writers of each format. */
#ifndef KB_REPORT_ENTRY_H
#define KB_REPORT_ENTRY_H

#include "report/document.h"

typedef enum kb_entry_kind {
    KB_ENTRY_HEADING,
    KB_ENTRY_NOTE,
    KB_ENTRY_VALUE,
    KB_ENTRY_STEPS,
} kb_entry_kind;

struct kb_entry {
    kb_entry_kind kind;
    const char *label; /* also a heading's title and a note's text */
    kb_value value;
    const char *const *latex;    /* for mathematics */
    void *block;                 /* holds all of the above */
    size_t row_rank, *row_shape; /* if the rows of a matrix run over the first axes of a tensor */
    const kb_steps *steps;       /* the options' steps, or the records */
    kb_steps *records;
    const char *index_name; /* what heads the column of their indices */
};

/* One entry of a value, or a name at its edge. */
typedef struct kb_cell {
    kb_value_type type;
    double number;
    const char *text, *latex;
} kb_cell;

kb_cell kb_cell_at(const kb_value *value, const char *const *latex, size_t i, size_t j);

static inline kb_cell kb_text_cell(const char *text)
{
    return (kb_cell){.type = KB_WORDS, .text = text};
}

/* The name of a list's or matrix's column j, or NULL. `spare` holds a name that is made up. */
const char *kb_column_name(const kb_document *doc, const kb_value *value, size_t j,
                           char spare[KB_NUMBER_SIZE]);

/* A number or count as people read it. */
void kb_round_for_reading(char out[KB_NUMBER_SIZE], const kb_document *doc, kb_cell cell);

/* Each sets out->failed if memory runs out. JSON is false for a key that is not UTF-8. */
bool kb_write_json(kb_text *out, const kb_document *doc);
void kb_write_csv(kb_text *out, const kb_document *doc);
void kb_write_page(kb_text *out, const kb_document *doc);

#endif
