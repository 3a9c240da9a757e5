"""scikit-learn's PCA, with each of its solvers, for the row `pca`."""

import numpy as np
from python_peer import Inputs, Run, serve
from sklearn import set_config
from sklearn.decomposition import PCA

set_config(assume_finite=True, skip_parameter_validation=True)


def by_solver(inputs: Inputs, solver: str) -> Run:
    """The answer is the variances, and then the first axis."""
    X, count = inputs["X"], int(inputs["components"])
    pca = PCA(count, svd_solver=solver, random_state=0)

    def run() -> object:
        pca.fit(X)
        return np.concatenate([pca.explained_variance_, pca.components_[0]])

    return run


def full(inputs: Inputs) -> Run:
    return by_solver(inputs, "full")


def covariance_eigh(inputs: Inputs) -> Run:
    return by_solver(inputs, "covariance_eigh")


def arpack(inputs: Inputs) -> Run:
    return by_solver(inputs, "arpack")


def randomized(inputs: Inputs) -> Run:
    return by_solver(inputs, "randomized")


serve(full, covariance_eigh, arpack, randomized)
