/* The inside of a typed log-likelihood. */
#ifndef KB_FORMULA_MODEL_LIKELIHOOD_H
#define KB_FORMULA_MODEL_LIKELIHOOD_H

#include <kobai/typed_likelihood.h>

#include "formula/model/model.h"

struct kb_typed_likelihood {
    kb_model model;    /* of which the syntax and `fitted`, with the gradient, are in use */
    kb_program curved; /* the value and the Hessian's lower triangle; empty for many parameters */
};

#endif
