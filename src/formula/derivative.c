/* The rules of differentiation, and the chain rule in reverse mode.
 *
 * At a corner of abs, min or max the slope is the mean of those on its two sides. */
#include "formula/graph.h"

#include "core/memory.h"

#include <math.h>

/* The rules below read as formulas in the graph g. */
#define NUMBER(x) kb_graph_number(g, x)
#define CALL(function, a) kb_graph_unary(g, KB_OP_##function, a)
#define ADD(a, b) kb_graph_binary(g, KB_OP_ADD, a, b)
#define SUB(a, b) kb_graph_binary(g, KB_OP_SUB, a, b)
#define MUL(a, b) kb_graph_binary(g, KB_OP_MUL, a, b)
#define DIV(a, b) kb_graph_binary(g, KB_OP_DIV, a, b)
#define POW(a, b) kb_graph_binary(g, KB_OP_POW, a, b)
#define GUARDED(a, b) kb_graph_binary(g, KB_OP_GUARDED_MUL, a, b)
#define NEG(a) CALL(NEG, a)
#define SQUARE(a) POW(a, NUMBER(2))
#define OVER(a) DIV(KB_ONE, a)

/* 1 - u², which near |u| = 1 keeps its digits only as (1 - u)(1 + u). */
static kb_node_id one_minus_square(kb_graph *g, kb_node_id u)
{
    return g->symbolic ? SUB(KB_ONE, SQUARE(u)) : MUL(SUB(KB_ONE, u), ADD(KB_ONE, u));
}

static kb_node_id erf_slope(kb_graph *g, kb_node_id u)
{
    kb_node pi = {.op = g->symbolic ? KB_OP_CONSTANT : KB_OP_NUMBER, .value = M_PI};
    return MUL(DIV(NUMBER(2), CALL(SQRT, kb_graph_intern(g, pi))), CALL(EXP, NEG(SQUARE(u))));
}

/* dw/du for w = op(u). */
static kb_node_id slope(kb_graph *g, kb_op op, kb_node_id w, kb_node_id u)
{
    switch (op) {
    case KB_OP_NEG: return NUMBER(-1);
    case KB_OP_EXP: return w;
    case KB_OP_EXPM1: return CALL(EXP, u);
    case KB_OP_LOG: return OVER(u);
    case KB_OP_LOG1P: return OVER(ADD(KB_ONE, u));
    case KB_OP_LOG10: return OVER(MUL(u, CALL(LOG, NUMBER(10))));
    case KB_OP_LOG2: return OVER(MUL(u, CALL(LOG, NUMBER(2))));
    case KB_OP_SQRT: return OVER(MUL(NUMBER(2), w));
    case KB_OP_CBRT: return OVER(MUL(NUMBER(3), SQUARE(w)));
    case KB_OP_ABS: return CALL(SIGN, u);
    case KB_OP_SIN: return CALL(COS, u);
    case KB_OP_COS: return NEG(CALL(SIN, u));
    case KB_OP_TAN: return POW(CALL(COS, u), NUMBER(-2));
    case KB_OP_SEC: return MUL(w, CALL(TAN, u));
    case KB_OP_CSC: return NEG(MUL(w, CALL(COT, u)));
    case KB_OP_COT: return NEG(POW(CALL(SIN, u), NUMBER(-2)));
    case KB_OP_ASIN: return OVER(CALL(SQRT, one_minus_square(g, u)));
    case KB_OP_ACOS: return NEG(OVER(CALL(SQRT, one_minus_square(g, u))));
    case KB_OP_ATAN: return OVER(ADD(KB_ONE, SQUARE(u)));
    case KB_OP_SINH: return CALL(COSH, u);
    case KB_OP_COSH: return CALL(SINH, u);
    case KB_OP_TANH: return SQUARE(OVER(CALL(COSH, u))); /* 1 - w² would cancel in the tails */
    case KB_OP_ASINH: return OVER(CALL(SQRT, ADD(SQUARE(u), KB_ONE)));
    case KB_OP_ACOSH:
        return OVER(CALL(SQRT, g->symbolic ? SUB(SQUARE(u), KB_ONE) : NEG(one_minus_square(g, u))));
    case KB_OP_ATANH: return OVER(one_minus_square(g, u));
    case KB_OP_ERF: return erf_slope(g, u);
    case KB_OP_ERFC: return NEG(erf_slope(g, u));
    case KB_OP_LGAMMA: return kb_graph_binary(g, KB_OP_POLYGAMMA, KB_ZERO, u);
    default: return KB_ZERO; /* sign */
    }
}

kb_node_id kb_graph_partial(kb_graph *g, kb_node_id node, int operand)
{
    if (g->failed)
        return KB_ZERO;
    kb_op op = g->nodes[node].op;
    kb_node_id a = g->nodes[node].a, b = g->nodes[node].b;
    kb_node_id own = operand == 0 ? a : b, other = operand == 0 ? b : a;
    switch (op) {
    case KB_OP_ADD: return KB_ONE;
    case KB_OP_SUB: return operand == 0 ? KB_ONE : NUMBER(-1);
    case KB_OP_MUL:
    case KB_OP_GUARDED_MUL: return other;
    case KB_OP_DIV: return operand == 0 ? OVER(b) : NEG(DIV(node, b));
    case KB_OP_POW: /* guarded, since x^0 and 0^b are constant */
        return operand == 0 ? GUARDED(b, POW(a, SUB(b, KB_ONE))) : GUARDED(node, CALL(LOG, a));
    case KB_OP_ATAN2: return DIV(operand == 0 ? b : NEG(a), ADD(SQUARE(b), SQUARE(a)));
    case KB_OP_MIN: return DIV(SUB(KB_ONE, CALL(SIGN, SUB(own, other))), NUMBER(2));
    case KB_OP_MAX: return DIV(ADD(KB_ONE, CALL(SIGN, SUB(own, other))), NUMBER(2));
    case KB_OP_POLYGAMMA: /* which is defined for whole orders only */
        return operand == 0 ? KB_ZERO : kb_graph_binary(g, op, ADD(a, KB_ONE), b);
    default: return slope(g, op, node, a);
    }
}

typedef struct mark {
    kb_node_id adjoint; /* ∂root/∂node */
    bool varies;        /* with the variables of the gradient */
    bool has_data;      /* or with the others */
    bool guarded;       /* the adjoint may be 0 or infinite where the derivative exists */
    bool bent;          /* it is in a divisor or under a function, which may level off */
} mark;

static void mark_dependence(const kb_graph *g, kb_node_id root, size_t first, size_t count,
                            mark *marks)
{
    for (kb_node_id i = 0; i <= root; i++) {
        kb_node node = g->nodes[i];
        if (node.op == KB_OP_VARIABLE) {
            marks[i].varies = node.variable >= first && node.variable - first < count;
            marks[i].has_data = !marks[i].varies;
        } else {
            marks[i].varies = marks[node.a].varies || marks[node.b].varies;
            marks[i].has_data = marks[node.a].has_data || marks[node.b].has_data;
        }
    }
}

/* Whether the node has a value, but no finite slope, where its first operand is 0. */
static bool is_steep_at_zero(const kb_graph *g, kb_node node)
{
    kb_node exponent = g->nodes[node.b];
    if (node.op == KB_OP_POW)
        return exponent.op != KB_OP_NUMBER || exponent.value != rint(exponent.value);
    return node.op == KB_OP_SQRT || node.op == KB_OP_CBRT;
}

static bool is_linear_in(kb_op op, int operand)
{
    return op <= KB_OP_MUL || op == KB_OP_NEG || (op == KB_OP_DIV && operand == 0);
}

/* The adjoint times ∂node/∂operand. For the divisor of w = a/b that is −(adjoint/b) w: the partial
 * −w/b alone may underflow where the product is of order 1, as in log(1/(1 + e^u)) for a large u.
 */
static kb_node_id share_of(kb_graph *g, kb_op times, kb_node_id adjoint, kb_node_id node,
                           int operand)
{
    bool divisor = !g->symbolic && operand == 1 && g->nodes[node].op == KB_OP_DIV;
    kb_node_id share =
        kb_graph_binary(g, times, adjoint, kb_graph_partial(g, node, divisor ? 0 : operand));
    return divisor ? NEG(kb_graph_binary(g, times, share, node)) : share;
}

void kb_graph_gradient(kb_graph *g, kb_node_id root, size_t first, size_t count,
                       kb_node_id *gradient)
{
    for (size_t j = 0; j < count; j++)
        gradient[j] = KB_ZERO;
    mark *marks = g->failed ? NULL : kb_alloc_zeroed((size_t)root + 1, sizeof *marks);
    if (!marks) {
        g->failed = true;
        return;
    }
    mark_dependence(g, root, first, count, marks);
    marks[root].adjoint = KB_ONE;
    for (kb_node_id i = root; i > KB_ONE; i--) {
        kb_node node = g->nodes[i];
        mark m = marks[i];
        if (!m.varies || m.adjoint == KB_ZERO)
            continue;
        if (node.op == KB_OP_VARIABLE)
            gradient[node.variable - first] = m.adjoint;
        bool guarded = node.op == KB_OP_GUARDED_MUL ||
                       (m.has_data && (m.guarded || is_steep_at_zero(g, node)));
        bool saturates = node.op == KB_OP_EXP && m.bent; /* 1/(1 + e^u) where e^u overflows */
        for (int k = 0; k < kb_op_arity(node.op); k++) {
            mark *operand = &marks[k == 0 ? node.a : node.b];
            if (!operand->varies)
                continue;
            kb_op times = guarded || saturates ? KB_OP_GUARDED_MUL : KB_OP_MUL;
            operand->adjoint = ADD(operand->adjoint, share_of(g, times, m.adjoint, i, k));
            operand->guarded = operand->guarded || guarded;
            operand->bent = operand->bent || m.bent || !is_linear_in(node.op, k);
        }
    }
    kb_free(marks);
}
