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

void kb_table_finish(kb_growing_table *table, const char *label, const char *const *row_names)
{
    size_t cols = table->cols;
    const char **heads = kb_alloc(cols, sizeof *heads), *head = table->heads.data;
    table->doc->failed |= !heads || table->heads.failed;
    if (heads && !table->doc->failed && cols > 0) {
        for (size_t c = 0; c < cols; head += strlen(head) + 1)
            heads[c++] = head;
        kb_value grid = kb_grid(NULL, table->cells, table->count / cols, cols, cols);
        kb_add(table->doc, label, kb_labelled(grid, row_names, heads));
    }
    kb_free(heads);
    kb_free(table->heads.data);
    kb_free(table->cells);
}
