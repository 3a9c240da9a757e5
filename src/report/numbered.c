#include "report/numbered.h"

#include "core/memory.h"

#include <string.h>

void kb_add_labels(kb_document *doc, const char *label, const char *key, const size_t *indices,
                   size_t count, const char *const *names)
{
    if (kb_is_for_people(doc) && count > KB_NUMBERS_FOR_PEOPLE)
        return;
    double *numbers;
    const char **texts;
    void *block =
        KB_ALLOC_PARTS(KB_PART(numbers, names ? 0 : count), KB_PART(texts, names ? count : 0));
    doc->failed |= !block;
    if (!block)
        return;
    for (size_t i = 0; i < count; i++)
        if (names)
            texts[i] = names[indices[i]];
        else
            numbers[i] = (double)indices[i];
    kb_value list = kb_list(key, numbers, count);
    list.type = KB_COUNT;
    kb_add(doc, label, names ? kb_word_list(key, texts, count) : list);
    kb_free(block);
}

static void end_head(kb_growing_table *table)
{
    kb_text_bytes(&table->heads, "", 1);
    table->cols++;
}

void kb_table_head(kb_growing_table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    kb_text_vformat(&table->heads, format, arguments);
    va_end(arguments);
    end_head(table);
}

void kb_table_name_row(kb_growing_table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    kb_text_vformat(&table->row_names, format, arguments);
    va_end(arguments);
    kb_text_bytes(&table->row_names, "", 1);
}

void kb_table_head_variables(kb_growing_table *table, size_t count)
{
    for (size_t c = 0; c < count; c++) {
        kb_text_variable(&table->heads, table->doc, c, false);
        end_head(table);
    }
}

void kb_table_cells(kb_growing_table *table, const double *cells, size_t count)
{
    table->doc->failed |= !KB_RESERVE(table->cells, table->capacity, table->count + count);
    for (size_t c = 0; c < count && !table->doc->failed; c++)
        table->cells[table->count++] = cells[c];
}

/* Points `list` at the `count` strings that follow one another in `text`, unless it is empty. */
static const char *const *split(const kb_text *text, size_t count, const char **list)
{
    const char *next = text->data;
    for (size_t k = 0; next && k < count; next += strlen(next) + 1)
        list[k++] = next;
    return next ? list : NULL;
}

void kb_table_finish(kb_growing_table *table, const char *label, const char *const *row_names)
{
    size_t cols = table->cols, rows = cols ? table->count / cols : 0;
    const char **names = kb_alloc(rows + cols, sizeof *names);
    table->doc->failed |= !names || table->heads.failed || table->row_names.failed;
    if (names && !table->doc->failed)
        kb_add(table->doc, label,
               kb_labelled(kb_grid(NULL, table->cells, rows, cols, cols),
                           row_names ? row_names : split(&table->row_names, rows, names),
                           split(&table->heads, cols, names + rows)));
    kb_free(names);
    kb_free(table->heads.data);
    kb_free(table->row_names.data);
    kb_free(table->cells);
}
