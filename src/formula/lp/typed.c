/* The statements of a typed model become its objective, rows and bounds. */
#include "formula/lp/typed.h"

#include "core/fail.h"
#include "formula/lp/polynomial.h"

#include <string.h>

/* The tokens of an expression: begin <= token < end. */
typedef struct side {
    kb_token *begin, *end;
} side;

/* What the rows of one variable alone say of its sign. */
typedef struct sign_rows {
    bool held_at_zero;           /* one of them would let it be negative */
    const kb_token *nonpositive; /* the x of x <= 0 */
} sign_rows;

typedef struct reader {
    kb_lexer lexer;
    kb_lp_builder *builder;
    bool quadratic;
    kb_monomials polynomial;
    const kb_token *label; /* of the statement at work, or NULL */
    sign_rows *signs;      /* for each variable */
    mpq_t constant, bound;
} reader;

#define REFUSE(r, span, ...) kb_fail_at((r)->lexer.error, (r)->lexer.text, span, __VA_ARGS__)

static kb_status no_memory(const reader *r)
{
    return kb_no_memory(KB_MESSAGE_OF(r->lexer.error));
}

static kb_span span_of(side s)
{
    return (kb_span){s.begin->span.begin, s.end[s.end > s.begin ? -1 : 0].span.end};
}

static side side_from(kb_token *begin)
{
    kb_token *end = begin;
    while (!kb_token_ends_statement(end) && !kb_token_is_relation(end))
        end++;
    return (side){begin, end};
}

static bool is_constant(side s)
{
    for (const kb_token *token = s.begin; token < s.end; token++)
        if (token->kind == KB_TOKEN_VARIABLE)
            return false;
    return true;
}

static bool is_one_variable(side s)
{
    return s.end - s.begin == 1 && s.begin->kind == KB_TOKEN_VARIABLE;
}

/* 1 or −1 for an infinity, and otherwise 0. */
static int infinity_of(side s)
{
    bool has_sign = s.begin->kind == '+' || s.begin->kind == '-';
    bool infinite = s.end - s.begin == 1 + has_sign && s.end[-1].kind == KB_TOKEN_INFINITY;
    return !infinite ? 0 : s.begin->kind == '-' ? -1 : 1;
}

/* 1 for ≤, −1 for ≥ and 0 for =: the side from which the right bounds the left. */
static int direction_of(const kb_token *relation)
{
    return (relation->kind == KB_TOKEN_AT_MOST) - (relation->kind == KB_TOKEN_AT_LEAST);
}

/* Appends sign times its terms to the polynomial, and adds those without a variable to `constant`.
 */
static kb_status expand(reader *r, side s, int sign, int max_degree, mpq_t constant)
{
    for (const kb_token *token = s.begin; token < s.end; token++)
        if (token->kind >= KB_TOKEN_MAXIMISE)
            return REFUSE(r, token->span,
                          "%s is a key word here; put it in quotes to use it as a name",
                          kb_excerpt_of(r->lexer.text, token->span).text);
    kb_monomials *p = &r->polynomial;
    size_t start = p->count;
    KB_TRY(kb_expand(&r->lexer, s.begin, s.end, max_degree, p));
    for (kb_monomial *term = p->terms + start; term < p->terms + p->count; term++) {
        if (sign < 0)
            mpq_neg(term->coefficient, term->coefficient);
        if (term->first == KB_NO_VARIABLE)
            mpq_add(constant, constant, term->coefficient);
        double rounded = fabs(kb_fraction_to_double(term->coefficient));
        if (isinf(rounded) || (rounded == 0 && mpq_sgn(term->coefficient) != 0) ||
            mpz_sizeinbase(mpq_denref(constant), 2) > KB_MAX_FRACTION_BITS)
            return REFUSE(r, span_of(s), "a coefficient is outside the range of double precision");
    }
    return KB_OK;
}

static void label_text(const reader *r, const char **name, size_t *length)
{
    kb_span span = r->label ? r->label->folded : (kb_span){0, 0};
    *name = r->lexer.folded.text.data + span.begin;
    size_t quote = r->label && strchr("\"'`", **name);
    *name += quote;
    *length = span.end - span.begin - 2 * quote;
}

static kb_status read_objective(reader *r, side s)
{
    kb_lp_builder *builder = r->builder;
    const char *name;
    size_t length;
    label_text(r, &name, &length);
    kb_text_bytes(&builder->objective_name, name, length);
    if (kb_token_is_relation(s.end))
        return REFUSE(r, s.end->span,
                      "the objective has no relation; set the constraints off from it by ;");
    KB_TRY(expand(r, s, 1, r->quadratic ? 2 : 1, r->constant));
    builder->constant = kb_pool_fraction(&builder->pool, r->constant);
    for (size_t k = 0; k < r->polynomial.count; k++) {
        const kb_monomial *term = &r->polynomial.terms[k];
        if (term->second != KB_NO_VARIABLE) {
            kb_lp_new_product(builder, (kb_index)term->first, (kb_index)term->second,
                              kb_pool_fraction(&builder->pool, term->coefficient));
        } else if (term->first != KB_NO_VARIABLE) {
            kb_lp_number *cost = &builder->variables[term->first].cost;
            *cost = kb_pool_sum(&builder->pool, *cost, 1,
                                kb_pool_fraction(&builder->pool, term->coefficient));
        }
    }
    return KB_OK;
}

/* Bounds the expression whose own constant is r->constant by a constant side, if there is one. */
static kb_status limit_by(reader *r, const side *s, int direction, kb_lp_interval *interval)
{
    int infinity = s ? infinity_of(*s) : 0;
    if (infinity && infinity != direction)
        return REFUSE(r, span_of(*s), "no number lies on that side of this infinity");
    if (infinity)
        return KB_OK;
    size_t count = r->polynomial.count;
    mpq_neg(r->bound, r->constant);
    if (s)
        KB_TRY(expand(r, *s, 1, 0, r->bound));
    r->polynomial.count = count;
    kb_lp_number bound = kb_pool_fraction(&r->builder->pool, r->bound);
    if (direction <= 0)
        interval->lower = bound;
    if (direction >= 0)
        interval->upper = bound;
    return KB_OK;
}

static kb_status add_row(reader *r, kb_lp_interval interval)
{
    kb_lp_builder *builder = r->builder;
    const char *name;
    size_t length, count = 0;
    label_text(r, &name, &length);
    if (r->label && kb_name_table_find(&builder->row_names, name, length) != KB_NO_NAME)
        return REFUSE(r, r->label->span, "there is a row named %.*s already", (int)length, name);
    kb_index i = kb_lp_new_row(builder, name, length);
    if (i == KB_NO_NAME)
        return no_memory(r);
    builder->rows[i] = interval;
    const kb_monomial *last = NULL;
    for (size_t k = 0; k < r->polynomial.count; k++)
        if (r->polynomial.terms[k].first != KB_NO_VARIABLE) {
            last = &r->polynomial.terms[k];
            count++;
            kb_lp_new_entry(builder, &builder->A, i, (kb_index)last->first,
                            kb_pool_fraction(&builder->pool, last->coefficient));
        }
    if (count == 1) {
        bool positive = mpq_sgn(last->coefficient) > 0;
        double low = positive ? interval.lower.value : -interval.upper.value;
        double high = positive ? interval.upper.value : -interval.lower.value;
        r->signs[last->first].held_at_zero |= low < 0 && (isfinite(low) || high <= 0);
    }
    return KB_OK;
}

/* Bounds that are given twice both hold. */
static void add_bounds(kb_lp_variable *variable, kb_lp_interval interval)
{
    if (!variable->lower_given || interval.lower.value > variable->bounds.lower.value)
        variable->bounds.lower = interval.lower;
    if (interval.upper.value < variable->bounds.upper.value)
        variable->bounds.upper = interval.upper;
    variable->lower_given = true;
}

/* An expression between constants, of which one may be NULL. For one variable without a label, two
 * constants are its bounds, and so is a lower one that replaces or repeats x ≥ 0. The book counts
 * any other, such as x ≤ 4 or x ≥ 2, among the rows. */
static kb_status read_limited(reader *r, const side *left, side body, const side *right)
{
    kb_lp_interval interval = {kb_lp_double(-INFINITY), kb_lp_double(INFINITY)};
    int before = left ? direction_of(left->end) : 0;
    int after = right ? direction_of(right->begin - 1) : 0;
    if (left && right && (before != after || after == 0))
        return REFUSE(r, right->begin[-1].span, "the two signs of a range must point the same way");
    r->polynomial.count = 0;
    mpq_set_ui(r->constant, 0, 1);
    KB_TRY(expand(r, body, 1, 1, r->constant));
    if (is_constant(body))
        return REFUSE(r, span_of(body), "this constraint has no variable");
    if (left)
        KB_TRY(limit_by(r, left, -before, &interval));
    if (right)
        KB_TRY(limit_by(r, right, after, &interval));
    bool from_below = left ? before > 0 : after < 0;
    bool is_bound = (left && right) || (from_below && !r->quadratic && interval.lower.value <= 0);
    bool bare = !r->label && is_one_variable(body);
    if (bare && isinf(interval.lower.value) && interval.upper.value == 0)
        r->signs[body.begin->index].nonpositive = body.begin;
    if (!is_bound || !bare)
        return isinf(interval.lower.value) && isinf(interval.upper.value) ? KB_OK
                                                                          : add_row(r, interval);
    add_bounds(&r->builder->variables[body.begin->index], interval);
    return KB_OK;
}

static kb_status read_comparison(reader *r, side left, side right)
{
    if (is_constant(right))
        return read_limited(r, NULL, left, &right);
    if (is_constant(left))
        return read_limited(r, &left, right, NULL);
    kb_lp_interval interval = {kb_lp_double(-INFINITY), kb_lp_double(INFINITY)};
    r->polynomial.count = 0;
    mpq_set_ui(r->constant, 0, 1);
    KB_TRY(expand(r, left, 1, 1, r->constant));
    KB_TRY(expand(r, right, -1, 1, r->constant));
    KB_TRY(limit_by(r, NULL, direction_of(left.end), &interval));
    return add_row(r, interval);
}

/* Each of these reads a statement, and moves *at to the token after it. */
static kb_status read_constraint(reader *r, kb_token **at)
{
    side left = side_from(*at);
    if (!kb_token_is_relation(left.end))
        return REFUSE(r, span_of(left), "a constraint needs <=, >= or =");
    side middle = side_from(left.end + 1);
    *at = middle.end;
    if (!kb_token_is_relation(middle.end))
        return read_comparison(r, left, middle);
    side right = side_from(middle.end + 1);
    *at = right.end;
    if (is_constant(left) && is_constant(right) && !kb_token_is_relation(right.end))
        return read_limited(r, &left, middle, &right);
    /* A chain with variables at an end may as well be two constraints that lack their ; */
    if (kb_token_is_relation(right.end) || r->label || !is_one_variable(middle))
        return REFUSE(r, middle.end->span,
                      "a range has constants at both ends; set two constraints off by ;");
    KB_TRY(read_comparison(r, left, middle));
    return read_comparison(r, middle, right);
}

static void set_kind(kb_lp_variable *variable, int kind)
{
    variable->integer |= kind != KB_TOKEN_FREE;
    if (kind == KB_TOKEN_FREE)
        add_bounds(variable, (kb_lp_interval){kb_lp_double(-INFINITY), kb_lp_double(INFINITY)});
    if (kind == KB_TOKEN_BINARY)
        add_bounds(variable, (kb_lp_interval){kb_lp_double(0), kb_lp_double(1)});
}

/* free x, y */
static kb_status read_declaration(reader *r, kb_token **at)
{
    kb_token *token = *at;
    for (int kind = (token++)->kind; token->kind == KB_TOKEN_VARIABLE; token++) {
        set_kind(&r->builder->variables[token->index], kind);
        token += token[1].kind == ',' && token[2].kind == KB_TOKEN_VARIABLE &&
                 kb_token_ends_statement(token + 3);
    }
    *at = token;
    return kb_token_ends_statement(token)
               ? KB_OK
               : REFUSE(r, token->span, "only names belong in this list");
}

/* x, y >= 0 and -1 <= x, y <= 1 and x, y free. It leaves *at alone if the statement is not one. */
static kb_status read_list(reader *r, kb_token **at)
{
    side left = side_from(*at);
    bool has_left = kb_token_is_relation(left.end) && is_constant(left);
    kb_token *first = has_left ? left.end + 1 : *at, *last = first;
    if (first->kind != KB_TOKEN_VARIABLE)
        return KB_OK;
    while (last[1].kind == ',' && last[2].kind == KB_TOKEN_VARIABLE &&
           (kb_token_ends_statement(last + 3) || kb_token_is_kind(last + 3) ||
            (kb_token_is_relation(last + 3) && is_constant(side_from(last + 4)))))
        last += 2;
    bool kind = !has_left && kb_token_is_kind(last + 1), has_right = kb_token_is_relation(last + 1);
    side right = has_right ? side_from(last + 2) : (side){last + 1, last + 1 + kind};
    if (!kind && (last == first || !(has_left || has_right) || !kb_token_ends_statement(right.end)))
        return KB_OK;
    for (kb_token *name = first; name <= last; name += 2)
        if (kind)
            set_kind(&r->builder->variables[name->index], last[1].kind);
        else
            KB_TRY(read_limited(r, has_left ? &left : NULL, (side){name, name + 1},
                                has_right ? &right : NULL));
    *at = right.end;
    return KB_OK;
}

static kb_status read_statement(reader *r, kb_token **at)
{
    const kb_token *start = *at;
    if (kb_token_is_kind(start))
        return read_declaration(r, at);
    KB_TRY(read_list(r, at));
    return *at == start ? read_constraint(r, at) : KB_OK;
}

static void take_label(reader *r, kb_token **at)
{
    r->label = (*at)->kind == KB_TOKEN_LABEL ? (*at)++ : NULL;
}

/* Where every variable is given a sign, as in x >= 0, y <= 0, z free, books mean y ≤ 0 in place of
 * y ≥ 0; as a row it would hold y at 0. */
static kb_status check_nonpositive(const reader *r)
{
    const kb_token *doubtful = NULL;
    bool any_given = false;
    for (size_t j = 0; j < r->builder->variable_names.count; j++) {
        if (r->builder->variables[j].lower_given)
            any_given = true;
        else if (!r->signs[j].nonpositive)
            return KB_OK;
        else if (!doubtful)
            doubtful = r->signs[j].nonpositive;
    }
    if (!doubtful || !any_given)
        return KB_OK;
    const char *name = kb_name_table_at(&r->builder->variable_names, doubtful->index);
    return REFUSE(r, doubtful->span,
                  "variables are non-negative, so this would hold %s at 0: write -inf <= %s <= 0 "
                  "to let it be negative, or %s = 0",
                  name, name, name);
}

static void settle_signs(const reader *r)
{
    kb_lp_builder *builder = r->builder;
    for (size_t j = 0; j < builder->variable_names.count; j++) {
        const char *name = kb_name_table_at(&builder->variable_names, j);
        if (builder->variables[j].lower_given)
            continue;
        if (r->quadratic)
            builder->variables[j].bounds.lower = kb_lp_double(-INFINITY);
        else if (r->signs[j].held_at_zero)
            kb_lp_note(builder, "%s ≥ 0 holds as well; to let it be negative, add \"free %s\".",
                       name, name);
    }
}

static kb_status read_statements(reader *r)
{
    kb_token *at = r->lexer.tokens.at;
    r->builder->maximize = (at++)->kind == KB_TOKEN_MAXIMISE;
    take_label(r, &at);
    side objective = side_from(at);
    KB_TRY(read_objective(r, objective));
    for (at = objective.end; at->kind != KB_TOKEN_END && (++at)->kind != KB_TOKEN_END;) {
        take_label(r, &at);
        KB_TRY(read_statement(r, &at));
    }
    if (!r->quadratic)
        KB_TRY(check_nonpositive(r));
    settle_signs(r);
    if (r->polynomial.rounded)
        kb_lp_note(r->builder, "Roots and functions of constants are rounded to 16 digits.");
    return KB_OK;
}

static kb_status read_model(reader *r)
{
    kb_name_rule rule = r->quadratic ? KB_NAMES_OPEN : KB_NAMES_WHOLE;
    KB_TRY(kb_lex(&r->lexer, (kb_naming){.rule = rule}));
    KB_TRY(kb_mark_statements(&r->lexer));
    KB_TRY(kb_resolve_words(&r->lexer, rule));
    KB_TRY(kb_number_variables(&r->lexer, r->builder));
    KB_TRY(kb_check_slips(&r->lexer, r->builder));
    r->signs = kb_alloc_zeroed(r->builder->variable_names.count, sizeof *r->signs);
    return r->signs ? read_statements(r) : no_memory(r);
}

kb_status kb_read_typed_model(const char *text, bool quadratic, kb_lp_builder *builder,
                              kb_error *error)
{
    if (strnlen(text, KB_FORMULA_MAX_BYTES + 1) > KB_FORMULA_MAX_BYTES)
        return kb_fail(KB_MESSAGE_OF(error), KB_TOO_LARGE,
                       "a typed model may have at most %d bytes; MPS and LP format have no limit",
                       KB_FORMULA_MAX_BYTES);
    char *copy = kb_copy_string(text);
    if (!copy)
        return kb_no_memory(KB_MESSAGE_OF(error));
    kb_blank_remarks(copy);
    reader r = {.lexer = {.text = copy, .layout = KB_LABELLED_LIST, .error = error},
                .builder = builder,
                .quadratic = quadratic};
    mpq_inits(r.constant, r.bound, NULL);
    kb_status status = read_model(&r);
    mpq_clears(r.constant, r.bound, NULL);
    kb_free(r.signs);
    kb_monomials_release(&r.polynomial);
    kb_lexer_release(&r.lexer);
    kb_free(copy);
    return status;
}
