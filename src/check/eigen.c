/* Eigenvalues and eigenvectors: what the parts of an answer claim. */
#include "check/claim.h"

/* Parts such as v1, v2, ... as the rows of one box. The letter has two spellings. */
static kb_status take_numbered(kb_judge *judge, const char *letter, const char *other, kb_box *all)
{
    kb_box *rows;
    KB_JUDGE_ALLOC(judge, rows, judge->part_count);
    size_t count = 0;
    for (; count < judge->part_count; count++) {
        char names[4 * KB_NUMBER_SIZE];
        size_t k = count + 1;
        kb_format_into(names, sizeof names, "%s%zu|%s_%zu|%s%zu|%s_%zu|", letter, k, letter, k,
                       other, k, other, k);
        KB_TRY(kb_read_complex(judge, kb_take(judge, names), &rows[count]));
        if (rows[count].count == 0)
            break;
        if (rows[count].count != rows->count)
            return kb_fail(judge->message, KB_BAD_INPUT, "%s1 and %s%zu differ in length", letter,
                           letter, k);
    }
    size_t width = rows->count;
    KB_TRY(kb_box_new(judge, count * width, all));
    for (all->rows = count; all->count < count * width; all->count++) {
        const kb_box *row = &rows[all->count / width];
        size_t j = all->count % width;
        all->centre[all->count] = row->centre[j];
        all->radius[all->count] = row->radius[j];
        all->imag[all->count] = row->imag ? row->imag[j] : 0;
        all->imag_radius[all->count] = row->imag ? row->imag_radius[j] : 0;
    }
    return KB_OK;
}

static kb_status check_unnamed(kb_judge *judge, kb_spectrum *s, kb_box list)
{
    if (list.rows > 1)
        return kb_judge_claim(judge, s, (kb_claim){.vectors = list, .complete = true});
    KB_TRY(kb_judge_claim(judge, s, (kb_claim){.values = list}));
    kb_verdict first;
    if (list.count == s->n && s->n > 1 && s->n <= KB_CHECK_MAX_VECTOR_ORDER &&
        kb_read_otherwise(judge, &first)) {
        KB_TRY(kb_judge_claim(judge, s, (kb_claim){.vectors = list}));
        kb_tell_both_readings(judge, &first, "an eigenvector");
    }
    return KB_OK;
}

static kb_status check_eig(kb_judge *judge, kb_const_matrix A, kb_const_matrix B)
{
    const kb_answer_part *unnamed = judge->part_count == 1 ? kb_take(judge, "|") : NULL;
    const kb_answer_part *values = kb_take(judge, "values|eigenvalues|"),
                         *columns = kb_take(judge, "P|");
    const kb_answer_part *vectors = columns ? columns : kb_take(judge, "vectors|eigenvectors|");
    kb_claim c = {.by_columns = columns, .complete = values || vectors};
    values = values ? values : kb_take(judge, "value|eigenvalue|lambda|λ|");
    vectors = vectors ? vectors : kb_take(judge, "vector|eigenvector|v|");
    KB_TRY(kb_read_complex(judge, unnamed ? unnamed : values, &c.values));
    KB_TRY(kb_read_complex(judge, vectors, &c.vectors));
    if (c.values.count == 0)
        KB_TRY(take_numbered(judge, "λ", "lambda", &c.values));
    if (c.vectors.count == 0)
        KB_TRY(take_numbered(judge, "v", "u", &c.vectors));
    KB_TRY(kb_nothing_else(judge, "values and vectors (or P), or one value and one vector"));
    kb_spectrum s;
    KB_TRY(kb_spectrum_of(judge, A, B, &s));
    return unnamed ? check_unnamed(judge, &s, c.values) : kb_judge_claim(judge, &s, c);
}

kb_status kb_check_eig(kb_const_matrix A, kb_const_matrix B, const char *answer,
                       kb_verdict *verdict)
{
    kb_judge judge;
    kb_status status = kb_judge_begin(&judge, answer, verdict);
    return kb_judge_end(&judge, status == KB_OK ? check_eig(&judge, A, B) : status);
}
