#include "check/claim.h"

#include "core/vector.h"

#include <string.h>

typedef struct matching {
    kb_judge *judge;
    kb_spectrum *s;
    size_t count;
    kb_box *vectors; /* count, or NULL */
    bool *fits;      /* count × n */
    size_t *owner;   /* of each eigenvalue: the item plus 1, or 0 */
    bool *seen;
} matching;

static kb_status read_vectors(matching *m, const kb_claim *c)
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
        if (kb_max_abs(m->vectors[i].count, m->vectors[i].centre) == 0) {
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
    if (kb_require(m->judge, "the vectors span every eigenspace", kb_unless(found == needed),
                   "there are %zu independent eigenvectors, and the answer has %zu", needed, found))
        kb_require(m->judge, "the vectors are independent", kb_unless(m->count == needed),
                   "the %zu vectors are dependent: the matrix is defective, and has only %zu",
                   m->count, needed);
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

kb_status kb_judge_claim(kb_judge *judge, kb_spectrum *s, kb_claim c)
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
    return hold && (c.complete || m.count > 1) ? require_all(&m) : KB_OK;
}

bool kb_read_otherwise(kb_judge *judge, kb_verdict *first)
{
    if (!judge->wrong || !strpbrk(judge->parts->text, "[("))
        return false;
    *first = *judge->verdict;
    *judge->verdict = (kb_verdict){0};
    judge->wrong = false;
    return true;
}

void kb_tell_both_readings(kb_judge *judge, kb_verdict *first, const char *second)
{
    kb_verdict *verdict = judge->verdict;
    if (!judge->wrong) {
        kb_set_message(verdict->message, "as %s, but these are not the eigenvalues", second);
        return;
    }
    kb_error cause;
    kb_set_message(cause.message, "as the eigenvalues, %s; as %s, %s", first->message, second,
                   verdict->message);
    kb_set_message(first->message, "%s", cause.message);
    for (size_t k = 0; k < verdict->count && first->count < KB_MAX_CONDITIONS; k++)
        first->conditions[first->count++] = verdict->conditions[k];
    *verdict = *first;
}
