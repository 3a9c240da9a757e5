/* A model while it is made. Readers fill it in any order, and find rows and variables by name. */
#ifndef KB_OPTIM_LP_BUILDER_H
#define KB_OPTIM_LP_BUILDER_H

#include <kobai/lp_model.h>

#include "core/name_table.h"
#include "optim/lp/numbers.h"

typedef struct kb_lp_interval {
    kb_lp_number lower, upper;
} kb_lp_interval;

typedef struct kb_lp_variable {
    kb_lp_number cost;
    kb_lp_interval bounds;
    bool integer;
    bool lower_given, upper_given; /* for the readers */
} kb_lp_variable;

typedef struct kb_lp_entry {
    kb_index row, column;
    kb_lp_number number;
} kb_lp_entry;

/* Entries in the same place add up. */
typedef struct kb_lp_entries {
    kb_lp_entry *at;
    size_t count, capacity;
} kb_lp_entries;

struct kb_lp_builder {
    bool maximize;
    kb_lp_number constant;
    kb_lp_variable *variables; /* as many as their names */
    kb_lp_interval *rows;
    size_t variable_capacity, row_capacity;
    kb_name_table variable_names, row_names;
    kb_lp_entries A, Q;
    kb_number_pool pool;

    kb_text name, objective_name, file;
    kb_text notes; /* each with its NUL */
    size_t note_count;

    kb_status status; /* the first fault */
    char message[KB_MESSAGE_SIZE];
};

/* These return false or KB_NO_NAME after a fault, which the builder then holds. A name is new or
 * empty. A new variable is non-negative and costs nothing, and a new row has no bounds. */
kb_index kb_lp_new_variable(kb_lp_builder *builder, const char *name, size_t length);
kb_index kb_lp_new_row(kb_lp_builder *builder, const char *name, size_t length);
bool kb_lp_reserve_entries(kb_lp_builder *builder, kb_lp_entries *entries, size_t more);

static inline bool kb_lp_new_entry(kb_lp_builder *builder, kb_lp_entries *entries, kb_index row,
                                   kb_index column, kb_lp_number number)
{
    if (entries->count == entries->capacity && !kb_lp_reserve_entries(builder, entries, 1))
        return false;
    entries->at[entries->count++] = (kb_lp_entry){row, column, number};
    return true;
}

/* kb_lp_add_quadratic, for variables that exist and a coefficient that is kept exactly. */
void kb_lp_new_product(kb_lp_builder *builder, kb_index i, kb_index j, kb_lp_number coefficient);

/* A sentence for the model's notes. Past a screenful, they are only said to go on. */
__attribute__((format(printf, 2, 3))) void kb_lp_note(kb_lp_builder *builder, const char *format,
                                                      ...);

#endif
