/* The operations of a formula, and the node of which syntax trees and graphs are both made. */
#ifndef KB_FORMULA_NODE_H
#define KB_FORMULA_NODE_H

#include <stddef.h>
#include <stdint.h>

typedef enum kb_op {
    KB_OP_NUMBER,
    KB_OP_CONSTANT, /* pi or e, by name: only in syntax trees and symbolic graphs */
    KB_OP_VARIABLE,

    KB_OP_ADD,
    KB_OP_SUB,
    KB_OP_MUL,
    KB_OP_DIV,
    KB_OP_POW,
    KB_OP_GUARDED_MUL, /* a b, but 0 if either is 0, whatever the other: only in derivatives */
    KB_OP_ATAN2,
    KB_OP_MIN,
    KB_OP_MAX,
    KB_OP_POLYGAMMA, /* derivative a + 1 of log Γ, at b */

    KB_OP_NEG,
    KB_OP_EXP,
    KB_OP_EXPM1,
    KB_OP_LOG,
    KB_OP_LOG1P,
    KB_OP_LOG10,
    KB_OP_LOG2,
    KB_OP_SQRT,
    KB_OP_CBRT,
    KB_OP_ABS,
    KB_OP_SIGN,
    KB_OP_SIN,
    KB_OP_COS,
    KB_OP_TAN,
    KB_OP_SEC,
    KB_OP_CSC,
    KB_OP_COT,
    KB_OP_ASIN,
    KB_OP_ACOS,
    KB_OP_ATAN,
    KB_OP_SINH,
    KB_OP_COSH,
    KB_OP_TANH,
    KB_OP_ASINH,
    KB_OP_ACOSH,
    KB_OP_ATANH,
    KB_OP_ERF,
    KB_OP_ERFC,
    KB_OP_LGAMMA,
    KB_OP_COUNT,
} kb_op;

/* A place in an array of nodes. Operands come before the nodes that use them, so a loop upwards
 * evaluates and a loop downwards differentiates, without recursion. */
typedef uint32_t kb_node_id;

typedef struct kb_node {
    kb_op op;
    kb_node_id a, b;   /* the operands; 0 where there is none */
    uint32_t variable; /* of KB_OP_VARIABLE */
    double value;      /* of KB_OP_NUMBER and KB_OP_CONSTANT */
} kb_node;

/* Field by field. Copying a node whole, just after its fields were set, stalls the CPU. */
#define KB_NODE_COPY(n) ((kb_node){(n).op, (n).a, (n).b, (n).variable, (n).value})

static inline int kb_op_arity(kb_op op)
{
    return op <= KB_OP_VARIABLE ? 0 : op < KB_OP_NEG ? 2 : 1;
}

/* The operation on numbers; one of arity 1 ignores b. */
double kb_op_apply(kb_op op, double a, double b);

/* A function's name as it is printed, or NULL for what is no function. */
const char *kb_op_name(kb_op op);

/* The function of which these bytes are a name, or KB_OP_COUNT. */
kb_op kb_op_named(const char *name, size_t length);

/* values[i] for the nodes first <= i < end, given those before them and the variables x. */
void kb_nodes_evaluate(const kb_node *nodes, size_t first, size_t end, const double *x,
                       double *values);

#endif
