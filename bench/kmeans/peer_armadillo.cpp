#include "peer_armadillo.h"

#define ARMA_NO_DEBUG
#include <armadillo>

void armadillo_kmeans(kb_matrix X, kb_matrix centers)
{
    /* Armadillo's samples are columns, so it reads our rows in place. */
    const arma::mat data(X.data, X.cols, X.rows, false, true);
    arma::mat means(centers.data, centers.cols, centers.rows, false, true);
    arma::kmeans(means, data, centers.rows, arma::keep_existing, 10000, false);
}
