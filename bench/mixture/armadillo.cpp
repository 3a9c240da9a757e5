#include "armadillo.h"

#define ARMA_NO_DEBUG
#define ARMA_DONT_USE_WRAPPER
#include <armadillo>

struct armadillo_em {
    arma::mat X;
    arma::gmm_full start, fit;
    size_t iterations;
};

armadillo_em *armadillo_em_new(const double *X, size_t rows, const kb_mixture *start,
                               size_t iterations)
{
    size_t k = start->k, d = start->d;
    auto *em =
        new armadillo_em{arma::mat(const_cast<double *>(X), d, rows, false), {}, {}, iterations};
    em->start.set_params(arma::mat(start->means, d, k), arma::cube(start->covariances, d, d, k),
                         arma::rowvec(start->weights, k));
    return em;
}

void armadillo_em_run(void *state)
{
    auto *em = static_cast<armadillo_em *>(state);
    em->fit = em->start;
    em->fit.learn(em->X, em->start.n_gaus(), arma::eucl_dist, arma::keep_existing, 0,
                  em->iterations, 0, false);
}

kb_mixture armadillo_em_answer(const armadillo_em *em)
{
    const arma::gmm_full &fit = em->fit;
    return {fit.n_gaus(), fit.n_dims(), fit.hefts.memptr(), fit.means.memptr(), fit.fcovs.memptr()};
}

void armadillo_em_free(armadillo_em *em)
{
    delete em;
}
