#include "optim/lp/builder.h"

#include "core/fail.h"
#include "core/memory.h"

#include <string.h>

enum {
    MAX_NOTES = 12
};

#define FAULT(builder, ...)                                                                        \
    ((builder)->status != KB_OK                                                                    \
         ? (void)0                                                                                 \
         : (void)((builder)->status = kb_fail((builder)->message, __VA_ARGS__)))

kb_lp_builder *kb_lp_builder_new(bool maximize)
{
    kb_lp_builder *builder = kb_alloc_zeroed(1, sizeof *builder);
    if (builder)
        builder->maximize = maximize;
    return builder;
}

void kb_lp_builder_free(kb_lp_builder *builder)
{
    if (!builder)
        return;
    kb_name_table_release(&builder->variable_names);
    kb_name_table_release(&builder->row_names);
    void *blocks[] = {builder->variables,
                      builder->rows,
                      builder->A.at,
                      builder->Q.at,
                      builder->name.data,
                      builder->objective_name.data,
                      builder->pool.texts.data,
                      builder->file.data,
                      builder->notes.data,
                      builder};
    for (size_t k = 0; k < KB_LENGTH(blocks); k++)
        kb_free(blocks[k]);
}

static bool granted(kb_lp_builder *builder, bool allocated)
{
    if (!allocated)
        FAULT(builder, KB_NO_MEMORY, "out of memory");
    return allocated;
}

static bool within_limit(kb_lp_builder *builder, size_t count)
{
    if (count >= INT32_MAX)
        FAULT(builder, KB_TOO_LARGE, "a model must have fewer than %d variables, rows and entries",
              INT32_MAX);
    return count < INT32_MAX;
}

kb_index kb_lp_new_variable(kb_lp_builder *builder, const char *name, size_t length)
{
    size_t j = builder->variable_names.count;
    if (!within_limit(builder, j + 1) ||
        !granted(builder, KB_RESERVE(builder->variables, builder->variable_capacity, j + 1) &&
                              kb_name_table_add(&builder->variable_names, name, length)))
        return KB_NO_NAME;
    builder->variables[j] = (kb_lp_variable){.bounds.upper.value = INFINITY};
    return (kb_index)j;
}

kb_index kb_lp_new_row(kb_lp_builder *builder, const char *name, size_t length)
{
    size_t i = builder->row_names.count;
    if (!within_limit(builder, i + 1) ||
        !granted(builder, KB_RESERVE(builder->rows, builder->row_capacity, i + 1) &&
                              kb_name_table_add(&builder->row_names, name, length)))
        return KB_NO_NAME;
    builder->rows[i] = (kb_lp_interval){kb_lp_double(-INFINITY), kb_lp_double(INFINITY)};
    return (kb_index)i;
}

bool kb_lp_reserve_entries(kb_lp_builder *builder, kb_lp_entries *entries, size_t more)
{
    size_t needed = kb_plus(entries->count, more);
    return within_limit(builder, needed) &&
           granted(builder, KB_RESERVE(entries->at, entries->capacity, needed));
}

void kb_lp_note(kb_lp_builder *builder, const char *format, ...)
{
    if (builder->note_count > MAX_NOTES)
        return;
    va_list arguments;
    va_start(arguments, format);
    if (builder->note_count++ < MAX_NOTES)
        kb_text_vformat(&builder->notes, format, arguments);
    else
        kb_text_add(&builder->notes, "Further notes of this kind are left out.");
    va_end(arguments);
    kb_text_bytes(&builder->notes, "", 1);
}

static bool is_new(kb_lp_builder *builder, const kb_name_table *names, const char *kind,
                   const char *name)
{
    if (kb_name_table_find(names, name, strlen(name)) != KB_NO_NAME)
        FAULT(builder, KB_BAD_INPUT, "two %s are named %s", kind, name);
    return builder->status == KB_OK;
}

kb_index kb_lp_add_variable(kb_lp_builder *builder, const char *name, double cost, double lower,
                            double upper)
{
    name = name ? name : "";
    if (!builder || !is_new(builder, &builder->variable_names, "variables", name))
        return KB_NO_NAME;
    kb_index j = kb_lp_new_variable(builder, name, strlen(name));
    if (j != KB_NO_NAME)
        builder->variables[j] = (kb_lp_variable){
            .cost = kb_lp_double(cost), .bounds = {kb_lp_double(lower), kb_lp_double(upper)}};
    return j;
}

static bool is_variable(kb_lp_builder *builder, kb_index j)
{
    size_t n = builder->variable_names.count;
    if (j < 0 || (size_t)j >= n)
        FAULT(builder, KB_BAD_INPUT, "%d is not the index of one of the %zu variables", j, n);
    return builder->status == KB_OK;
}

kb_index kb_lp_add_row(kb_lp_builder *builder, const char *name, size_t count,
                       const kb_index *variables, const double *values, double lower, double upper)
{
    name = name ? name : "";
    if (builder && count > 0 && (!variables || !values))
        FAULT(builder, KB_BAD_INPUT, "the variables or the values of a row are NULL");
    if (!builder || !is_new(builder, &builder->row_names, "rows", name))
        return KB_NO_NAME;
    kb_index i = kb_lp_new_row(builder, name, strlen(name));
    if (i == KB_NO_NAME)
        return i;
    builder->rows[i] = (kb_lp_interval){kb_lp_double(lower), kb_lp_double(upper)};
    for (size_t k = 0; variables && values && k < count && is_variable(builder, variables[k]); k++)
        kb_lp_new_entry(builder, &builder->A, i, variables[k], kb_lp_double(values[k]));
    return i;
}

void kb_lp_new_product(kb_lp_builder *builder, kb_index i, kb_index j, kb_lp_number coefficient)
{
    kb_lp_new_entry(builder, &builder->Q, j, i, coefficient);
    kb_lp_new_entry(builder, &builder->Q, i, j, coefficient);
}

void kb_lp_add_quadratic(kb_lp_builder *builder, kb_index i, kb_index j, double coefficient)
{
    if (!builder || !is_variable(builder, i) || !is_variable(builder, j))
        return;
    if (i != j)
        kb_lp_new_entry(builder, &builder->Q, j, i, kb_lp_double(coefficient));
    kb_lp_new_entry(builder, &builder->Q, i, j, kb_lp_double((i == j ? 2 : 1) * coefficient));
}

static void add_outline(kb_lp_builder *builder, const double *c, size_t m, size_t n,
                        const char *relations, const double *b)
{
    if ((n > 0 && !c) || (m > 0 && !b)) {
        FAULT(builder, KB_BAD_INPUT, "c or b is NULL");
        return;
    }
    if (relations && (strlen(relations) != m || strspn(relations, "<=>") != m))
        FAULT(builder, KB_BAD_INPUT,
              "the relations must be %zu characters, one for each row, and each <, = or >", m);
    for (size_t j = 0; j < n && builder->status == KB_OK; j++)
        kb_lp_add_variable(builder, NULL, c[j], 0, INFINITY);
    for (size_t i = 0; i < m && builder->status == KB_OK; i++) {
        int relation = relations ? relations[i] : '<';
        kb_lp_add_row(builder, NULL, 0, NULL, NULL, relation == '<' ? -INFINITY : b[i],
                      relation == '>' ? INFINITY : b[i]);
    }
}

static void add_dense_entries(kb_lp_builder *builder, kb_const_matrix A)
{
    if (A.rows > 0 && A.cols > 0 && (!A.data || A.stride < A.cols)) {
        FAULT(builder, KB_BAD_INPUT, "A has no data, or a stride that is less than its columns");
        return;
    }
    for (size_t i = 0; i < A.rows && builder->status == KB_OK; i++)
        for (size_t j = 0; j < A.cols; j++)
            if (KB_AT(A, i, j) != 0)
                kb_lp_new_entry(builder, &builder->A, (kb_index)i, (kb_index)j,
                                kb_lp_double(KB_AT(A, i, j)));
}

static void add_sparse_entries(kb_lp_builder *builder, kb_sparse A)
{
    if (!A.starts || A.starts[0] != 0 || (A.starts[A.cols] > 0 && (!A.indices || !A.values))) {
        FAULT(builder, KB_BAD_INPUT, "an array of A is NULL, or its starts do not begin with 0");
        return;
    }
    for (size_t j = 0; j < A.cols; j++)
        if (A.starts[j + 1] < A.starts[j])
            FAULT(builder, KB_BAD_INPUT, "column %zu of A ends before it starts", j + 1);
    for (size_t j = 0; j < A.cols && builder->status == KB_OK; j++)
        for (kb_index k = A.starts[j]; k < A.starts[j + 1]; k++) {
            if (A.indices[k] < 0 || (size_t)A.indices[k] >= A.rows)
                FAULT(builder, KB_BAD_INPUT, "column %zu of A has the index %d, but A has %zu rows",
                      j + 1, A.indices[k], A.rows);
            kb_lp_new_entry(builder, &builder->A, A.indices[k], (kb_index)j,
                            kb_lp_double(A.values[k]));
        }
}

static kb_status finish(kb_lp_builder *builder, kb_lp_model **model, kb_error *error)
{
    kb_status status = kb_lp_model_new(builder, model, error);
    kb_lp_builder_free(builder);
    return status;
}

kb_status kb_lp_model_dense(bool maximize, const double *c, kb_const_matrix A,
                            const char *relations, const double *b, kb_lp_model **model,
                            kb_error *error)
{
    kb_lp_builder *builder = kb_lp_builder_new(maximize);
    if (builder) {
        add_outline(builder, c, A.rows, A.cols, relations, b);
        add_dense_entries(builder, A);
    }
    return finish(builder, model, error);
}

kb_status kb_lp_model_sparse(bool maximize, const double *c, kb_sparse A, const char *relations,
                             const double *b, kb_lp_model **model, kb_error *error)
{
    kb_lp_builder *builder = kb_lp_builder_new(maximize);
    if (builder) {
        add_outline(builder, c, A.rows, A.cols, relations, b);
        add_sparse_entries(builder, A);
    }
    return finish(builder, model, error);
}
