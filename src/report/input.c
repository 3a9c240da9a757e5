#include "report/input.h"

#include "core/memory.h"

typedef struct keys {
    const char *file, *rows, *used, *left_out, *skipped, *notes;
} keys;

#define KEYS(prefix)                                                                               \
    {                                                                                              \
        prefix "file", prefix "rows_read", prefix "columns_used", prefix "columns_left_out",       \
            prefix "rows_skipped", prefix "input_notes"                                            \
    }

static void add_columns(kb_document *doc, const kb_input *input, const keys *key)
{
    kb_add(doc, "rows read", kb_count(key->rows, input->rows));
    bool listed = input->used_count <= 50;
    kb_add(doc, listed ? "columns used" : NULL,
           kb_word_list(key->used, input->used, input->used_count));
    kb_add(doc, listed ? NULL : "columns used", kb_count(NULL, input->used_count));
    kb_add(doc, input->left_out_count ? "columns left out" : NULL,
           kb_word_list(key->left_out, input->left_out, input->left_out_count));
    kb_add(doc, NULL, kb_count(key->skipped, input->skipped_rows));
}

static void add_one(kb_document *doc, const kb_input *input, const keys *key)
{
    if (!input)
        return;
    kb_add(doc, "file", kb_words(key->file, input->file));
    if (input->used_count > 0) /* a table */
        add_columns(doc, input, key);
    if (input->used_count > 0 || input->note_count > 0)
        kb_add(doc, NULL, kb_word_list(key->notes, input->notes, input->note_count));
    for (size_t i = 0; i < input->note_count; i++)
        kb_add_note(doc, "%s", input->notes[i]);
}

void kb_add_input(kb_document *doc)
{
    static const keys key[] = {KEYS(""), KEYS("second_input."), KEYS("third_input.")};
    add_one(doc, doc->options.input, &key[0]);
    for (size_t k = 0; k < KB_LENGTH(doc->options.later_inputs); k++)
        add_one(doc, doc->options.later_inputs[k], &key[k + 1]);
}
