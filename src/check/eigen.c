/* Eigenvalues, eigenvectors and quadratic forms. Each typed value, vector or pair is matched with
 * an eigenvalue that it fits, and none of those is used more often than it occurs. */
#include "check/spectrum.h"

#include <kobai/quadform.h>

#include "core/vector.h"

#include <string.h>
#include <strings.h>

typedef struct claim {
    kb_box values, vectors; /* either may be empty */
    bool by_columns;
    bool complete; /* it must have them all */
} claim;

typedef struct matching {
    kb_judge *judge;
    kb_spectrum *s;
    size_t count;
    kb_box *vectors; /* count, or NULL */
    bool *fits;      /* count × n */
    size_t *owner;   /* of each eigenvalue: the item plus 1, or 0 */
    bool *seen;
} matching;

static kb_status read_vectors(matching *m, const claim *c)
{
    size_t rows = c->vectors.rows, width = c->vectors.count / rows;
    bool columns = c->by_columns && rows > 1;
    size_t length = columns ? rows : width;
    m->count = columns ? width : rows;
    if (length != m->s->n)
        return kb_fail(m->judge->message, KB_BAD_INPUT, "a vector must have %zu entries, not %zu",
                       m->s->n, length);
    if (c->values.count > 0 && c->values.count != m->count)
        return kb_fail(m->judge->message, KB_BAD_INPUT,
                       "the answer has %zu values for %zu vectors; give each vector its value",
                       c->values.count, m->count);
    KB_JUDGE_ALLOC(m->judge, m->vectors, m->count);
    for (size_t i = 0; i < m->count; i++)
        KB_TRY(kb_vector_of(m->judge, &c->vectors, i, columns, &m->vectors[i]));
    return KB_OK;
}

static bool is_zero(const kb_box *v)
{
    return kb_max_abs(v->count, v->centre) == 0;
}

static bool require_values(matching *m, const kb_box *values)
{
    const kb_spectrum *s = m->s;
    kb_miss worst = {0};
    for (size_t i = 0; i < m->count; i++) {
        kb_miss best = {i, INFINITY, 0};
        for (size_t k = 0; k < s->n; k++) {
            kb_miss miss = kb_value_miss(s, values, i, k);
            m->fits[i * s->n + k] = kb_is_within(miss);
            best = miss.size - miss.allowed < best.size - best.allowed ? miss : best;
        }
        kb_keep_worst(&worst, i, best.size, best.allowed);
    }
    return kb_require(m->judge, "each value is an eigenvalue", worst,
                      "value %zu misses the nearest eigenvalue", worst.index + 1);
}

/* Narrows what item i fits by its vector, and gives the miss at the eigenvalue that suits it. */
static kb_status fit_vector(matching *m, size_t i, kb_miss *best)
{
    kb_spectrum *s = m->s;
    bool *fits = m->fits + i * s->n;
    size_t nearest =
        s->n <= KB_CHECK_MAX_VECTOR_ORDER ? kb_nearest_eigenvalue(s, m->vectors + i) : 0;
    *best = kb_unless(false);
    for (size_t k = 0; k < s->n; k++) {
        if (s->first[k] != k || !fits[k]) {
            fits[k] = fits[s->first[k]];
            continue;
        }
        kb_miss miss;
        KB_TRY(kb_vector_miss(m->judge, s, &m->vectors[i], k, &miss));
        fits[k] = kb_is_within(miss);
        if (fits[k] || isnan(best->size) || (k == s->first[nearest] && !kb_is_within(*best)))
            *best = miss;
    }
    return KB_OK;
}

static kb_status require_vectors(matching *m, bool *hold)
{
    kb_miss worst = {0};
    size_t row = 0;
    for (size_t i = 0; i < m->count; i++) {
        if (is_zero(&m->vectors[i])) {
            *hold = kb_require(m->judge, "v ≠ 0", kb_unless(false), "vector %zu is zero", i + 1);
            return KB_OK;
        }
        kb_miss miss;
        KB_TRY(fit_vector(m, i, &miss));
        kb_keep_worst(&worst, i, miss.size, miss.allowed);
        row = worst.index == i ? miss.index : row;
    }
    const char *equation = m->s->B.data ? "Av = λBv" : "Av = λv";
    *hold = kb_require(m->judge, equation, worst, "for vector %zu, row %zu of %s fails",
                       worst.index + 1, row + 1, equation);
    return KB_OK;
}

/* Gives item i an eigenvalue, if need be by moving the items before it to others that they fit. */
static bool place(matching *m, size_t i, bool once_each)
{
    size_t n = m->s->n;
    for (int moving = 0; moving < 2; moving++)
        for (size_t k = 0; k < n; k++) {
            if (!m->fits[i * n + k] || m->seen[k] || (once_each && m->s->first[k] != k) ||
                (m->owner[k] && !moving))
                continue;
            m->seen[k] = true;
            if (!m->owner[k] || place(m, m->owner[k] - 1, once_each)) {
                m->owner[k] = i + 1;
                return true;
            }
        }
    return false;
}

static kb_status require_bases(matching *m)
{
    const kb_spectrum *s = m->s;
    size_t found = 0, needed = 0;
    kb_box *group;
    KB_JUDGE_ALLOC(m->judge, group, m->count);
    for (size_t f = 0; f < s->n; f++) {
        size_t count = 0, rank;
        for (size_t k = f; k < s->n; k++)
            if (s->first[k] == f && m->owner[k])
                group[count++] = m->vectors[m->owner[k] - 1];
        KB_TRY(kb_count_independent(m->judge, group, count, &rank));
        found += kb_min_size(rank, s->dimension[f]);
        needed += s->first[f] == f ? s->dimension[f] : 0;
    }
    kb_require(m->judge, "the vectors span every eigenspace", kb_unless(found == needed),
               "there are %zu independent eigenvectors, and the answer has %zu", needed, found);
    return KB_OK;
}

/* The values may be listed as often as they occur, or once each. */
static kb_status require_all(matching *m)
{
    size_t n = m->s->n, distinct = 0, placed = 0;
    for (size_t k = 0; k < n; k++)
        distinct += m->s->first[k] == k;
    KB_JUDGE_ALLOC(m->judge, m->owner, n);
    KB_JUDGE_ALLOC(m->judge, m->seen, n);
    bool once_each = !m->vectors && m->count == distinct;
    for (; placed < m->count; placed++) {
        memset(m->seen, 0, n * sizeof *m->seen);
        if (!place(m, placed, once_each))
            break;
    }
    if (!kb_require(m->judge, "no eigenvalue comes too often", kb_unless(placed == m->count),
                    "%s %zu repeats an eigenvalue%s", m->vectors ? "vector" : "value", placed + 1,
                    once_each ? ", and another is missing" : " more often than it occurs"))
        return KB_OK;
    if (m->vectors)
        return require_bases(m);
    kb_require(m->judge, "no eigenvalue is missing", kb_unless(once_each || m->count == n),
               "there are %zu eigenvalues, and the answer has %zu", n, m->count);
    return KB_OK;
}

static kb_status judge_claim(kb_judge *judge, kb_spectrum *s, claim c)
{
    matching m = {.judge = judge, .s = s, .count = c.values.count};
    if (c.vectors.count > 0)
        KB_TRY(read_vectors(&m, &c));
    KB_TRY(kb_limit_unknowns(judge, m.count));
    KB_JUDGE_ALLOC(judge, m.fits, m.count * s->n);
    memset(m.fits, true, m.count * s->n);
    bool hold = c.values.count == 0 || require_values(&m, &c.values);
    if (hold && m.vectors)
        KB_TRY(require_vectors(&m, &hold));
    return hold && c.complete ? require_all(&m) : KB_OK;
}

/* A list without a name has two readings. This begins the second, if the first was wrong. */
static bool read_otherwise(kb_judge *judge, kb_verdict *first)
{
    if (!judge->wrong)
        return false;
    *first = *judge->verdict;
    *judge->verdict = (kb_verdict){0};
    judge->wrong = false;
    return true;
}

static void tell_both_readings(kb_judge *judge, kb_verdict *first, const char *second)
{
    kb_verdict *verdict = judge->verdict;
    if (!judge->wrong)
        return;
    kb_error cause;
    kb_set_message(cause.message, "as the eigenvalues, %s; as %s, %s", first->message, second,
                   verdict->message);
    kb_set_message(first->message, "%s", cause.message);
    for (size_t k = 0; k < verdict->count && first->count < KB_MAX_CONDITIONS; k++)
        first->conditions[first->count++] = verdict->conditions[k];
    *verdict = *first;
}

static kb_status check_unnamed(kb_judge *judge, kb_spectrum *s, kb_box list)
{
    if (list.rows > 1)
        return judge_claim(judge, s, (claim){.vectors = list, .complete = true});
    KB_TRY(judge_claim(judge, s, (claim){.values = list, .complete = list.count > 1}));
    kb_verdict first;
    if (list.count == s->n && s->n > 1 && s->n <= KB_CHECK_MAX_VECTOR_ORDER &&
        read_otherwise(judge, &first)) {
        KB_TRY(judge_claim(judge, s, (claim){.vectors = list}));
        tell_both_readings(judge, &first, "an eigenvector");
    }
    return KB_OK;
}

static kb_status check_eig(kb_judge *judge, kb_const_matrix A, kb_const_matrix B)
{
    const kb_answer_part *unnamed = judge->part_count == 1 ? kb_take(judge, "|") : NULL;
    const kb_answer_part *values = kb_take(judge, "values|"), *columns = kb_take(judge, "P|");
    const kb_answer_part *vectors = columns ? columns : kb_take(judge, "vectors|");
    claim c = {.by_columns = columns, .complete = values || vectors};
    values = values ? values : kb_take(judge, "value|lambda|λ|");
    vectors = vectors ? vectors : kb_take(judge, "vector|v|");
    KB_TRY(kb_nothing_else(judge, "values and vectors (or P), or one value and one vector"));
    KB_TRY(kb_read_complex(judge, unnamed ? unnamed : values, &c.values));
    KB_TRY(kb_read_complex(judge, vectors, &c.vectors));
    kb_spectrum s;
    KB_TRY(kb_spectrum_of(judge, A, B, &s));
    return unnamed ? check_unnamed(judge, &s, c.values) : judge_claim(judge, &s, c);
}

kb_status kb_check_eig(kb_const_matrix A, kb_const_matrix B, const char *answer,
                       kb_verdict *verdict)
{
    kb_judge judge;
    kb_status status = kb_judge_begin(&judge, answer, verdict);
    return kb_judge_end(&judge, status == KB_OK ? check_eig(&judge, A, B) : status);
}

typedef enum extreme {
    LEAST,
    GREATEST,
    EITHER,
} extreme;

/* An extreme of the form is taken along the eigenvectors of its first or its last eigenvalue. */
static kb_status require_direction(kb_judge *judge, kb_spectrum *s, const kb_box *typed, extreme e)
{
    static const char *const names[] = {"the form is least along argmin",
                                        "the form is greatest along argmax",
                                        "the form has an extreme along the vector"};
    if (typed->count == 0)
        return KB_OK;
    kb_box v;
    KB_TRY(kb_vector_of(judge, typed, 0, false, &v));
    if (is_zero(&v)) {
        kb_require(judge, names[e], kb_unless(false), "the zero vector has no direction");
        return KB_OK;
    }
    kb_scale(s->n, 1 / kb_norm(s->n, typed->centre), typed->centre, typed->centre);
    double value = kb_quadform_value(s->A, typed->centre) /
                   (s->B.data ? kb_quadform_value(s->B, typed->centre) : 1);
    bool least = e == EITHER ? 2 * value < s->real[0] + s->real[s->n - 1] : e == LEAST;
    size_t k = least ? 0 : s->n - 1;
    kb_miss miss;
    KB_TRY(kb_vector_miss(judge, s, &v, k, &miss));
    kb_require(judge, names[e], miss,
               "along that vector the form is %.3g %s, and row %zu of Av = λ%sv fails",
               fabs(value - s->real[k]), least ? "above its minimum" : "below its maximum",
               miss.index + 1, s->B.data ? "B" : "");
    return KB_OK;
}

static kb_status require_definiteness(kb_judge *judge, const char *typed, kb_definiteness truth)
{
    char words[KB_NUMBER_SIZE] = "";
    for (size_t k = 0; *typed && k + 1 < sizeof words; typed++)
        if (*typed != '-' || (k > 0 && words[k - 1] == 'e')) /* semi-definite is one word */
            words[k++] = (char)(*typed == '_' || *typed == '-' ? ' ' : *typed);
    for (kb_definiteness d = KB_POSITIVE_DEFINITE; d <= KB_ZERO_FORM; d++)
        if (strcasecmp(words, kb_definiteness_name(d)) == 0) {
            bool semidefinite = d == KB_POSITIVE_SEMIDEFINITE || d == KB_NEGATIVE_SEMIDEFINITE;
            kb_require(judge, "the definiteness is that of the form",
                       kb_unless(d == truth || (semidefinite && truth == KB_ZERO_FORM)),
                       "the signs of the eigenvalues make the form %s",
                       kb_definiteness_name(truth));
            return KB_OK;
        }
    return kb_fail(judge->message, KB_BAD_INPUT,
                   "definiteness is positive or negative definite or semidefinite, or indefinite");
}

static kb_status symmetrise(kb_judge *judge, kb_const_matrix *A)
{
    double *S;
    KB_JUDGE_ALLOC(judge, S, A->rows * A->rows);
    for (size_t i = 0; i < A->rows; i++)
        for (size_t j = 0; j < A->rows; j++)
            S[i * A->rows + j] = KB_AT(*A, i, j) / 2 + KB_AT(*A, j, i) / 2;
    *A = kb_view(S, A->rows, A->rows);
    return KB_OK;
}

static kb_status find_form(kb_judge *judge, kb_const_matrix A, kb_const_matrix B, kb_spectrum *s,
                           kb_definiteness *definiteness)
{
    size_t n = A.rows;
    double *values;
    KB_JUDGE_ALLOC(judge, values, n * (n + 1));
    kb_quadform_result result;
    kb_status status = kb_quadform_on(A, B, values, kb_matrix_of(values + n, n, n), NULL, &result);
    if (status != KB_OK)
        return kb_undecided(judge, status, result.message);
    *definiteness = result.definiteness;
    KB_TRY(symmetrise(judge, &A));
    if (B.data)
        KB_TRY(symmetrise(judge, &B));
    return kb_spectrum_of(judge, A, B, s);
}

static kb_status check_form(kb_judge *judge, kb_const_matrix A, kb_const_matrix B,
                            const char *const *names)
{
    size_t n = A.rows;
    KB_TRY(kb_limit_unknowns(judge, n));
    kb_box point, unnamed, values, min, max, argmin, argmax;
    KB_TRY(kb_take_point(judge, kb_names_or_numbers(judge, names, n), n, "", &point));
    KB_TRY(kb_read_reals(judge, judge->part_count == 1 ? kb_take(judge, "|") : NULL, n, &unnamed));
    KB_TRY(kb_read_complex(judge, kb_take(judge, "values|"), &values));
    KB_TRY(kb_read_reals(judge, kb_take(judge, "min|"), 1, &min));
    KB_TRY(kb_read_reals(judge, kb_take(judge, "max|"), 1, &max));
    KB_TRY(kb_read_reals(judge, kb_take(judge, "argmin|"), n, &argmin));
    KB_TRY(kb_read_reals(judge, kb_take(judge, "argmax|"), n, &argmax));
    const kb_answer_part *word = kb_take(judge, "definiteness|");
    KB_TRY(kb_nothing_else(judge, "min, max, argmin, argmax, values and definiteness"));
    kb_spectrum s;
    kb_definiteness definiteness;
    KB_TRY(find_form(judge, A, B, &s, &definiteness));

    if (unnamed.count + values.count > 0)
        KB_TRY(judge_claim(judge, &s,
                           (claim){.values = unnamed.count ? unnamed : values, .complete = true}));
    kb_verdict first;
    if (unnamed.count > 0 && read_otherwise(judge, &first)) {
        KB_TRY(require_direction(judge, &s, &unnamed, EITHER));
        tell_both_readings(judge, &first, "a direction");
    }
    kb_require_value(judge, "min is the least value", "min", &min, s.real[0], s.noise);
    kb_require_value(judge, "max is the greatest value", "max", &max, s.real[n - 1], s.noise);
    KB_TRY(require_direction(judge, &s, &argmin, LEAST));
    KB_TRY(require_direction(judge, &s, &argmax, GREATEST));
    KB_TRY(require_direction(judge, &s, &point,
                             min.count == max.count ? EITHER
                             : min.count            ? LEAST
                                                    : GREATEST));
    return word ? require_definiteness(judge, word->text, definiteness) : KB_OK;
}

kb_status kb_check_quadform(kb_const_matrix A, kb_const_matrix B, const char *const *names,
                            const char *answer, kb_verdict *verdict)
{
    kb_judge judge;
    kb_status status = kb_judge_begin(&judge, answer, verdict);
    return kb_judge_end(&judge, status == KB_OK ? check_form(&judge, A, B, names) : status);
}
