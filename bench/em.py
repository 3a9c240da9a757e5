"""scikit-learn's GaussianMixture, for the row `em`."""

import warnings
from typing import Any

import numpy as np
from python_peer import Inputs, Run, serve
from sklearn import set_config
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture


class FromStart(GaussianMixture):  # type: ignore[misc]
    """Leaves out the initialisation that a given start makes needless."""

    def _initialize_parameters(self, X: Any, *args: Any, **more: Any) -> None:
        self.weights_ = self.weights_init
        self.means_ = self.means_init
        self.precisions_cholesky_ = np.linalg.cholesky(self.precisions_init)


def gaussian_mixture(inputs: Inputs) -> Run:
    model = FromStart(
        n_components=len(inputs["weights"]),
        weights_init=inputs["weights"],
        means_init=inputs["means"],
        precisions_init=np.linalg.inv(inputs["covariances"]),
        max_iter=int(inputs["iterations"]),
        tol=0,
        reg_covar=0,
    )

    def run() -> Any:
        model.fit(inputs["X"])
        parts = model.weights_, model.means_, model.covariances_
        return np.concatenate([part.ravel() for part in parts])

    return run


warnings.simplefilter("ignore", ConvergenceWarning)
set_config(assume_finite=True, skip_parameter_validation=True)
serve(gaussian_mixture)
