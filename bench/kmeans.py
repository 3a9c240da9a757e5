"""scikit-learn's two algorithms for the row `kmeans`, without its checks."""

import sklearn
from python_peer import Inputs, Run, serve
from sklearn.cluster import KMeans

sklearn.set_config(assume_finite=True, skip_parameter_validation=True)


def fit(inputs: Inputs, algorithm: str) -> Run:
    X, start = inputs["X"].copy(), inputs["start"]
    model = KMeans(len(start), init=start, n_init=1, max_iter=10000, tol=0,
                   copy_x=False, algorithm=algorithm)
    return lambda: model.fit(X).cluster_centers_


def lloyd(inputs: Inputs) -> Run:
    return fit(inputs, "lloyd")


def elkan(inputs: Inputs) -> Run:
    return fit(inputs, "elkan")


serve(lloyd, elkan)
