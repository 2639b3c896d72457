"""The training jobs as other libraries do them, from a DataFrame with a target `y` to weights.

A peer splits, fits and predicts the held-out rows. It is not timed on scoring them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from glum import GeneralizedLinearRegressor
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    LogisticRegressionCV,
    Ridge,
    RidgeCV,
)
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from statsmodels.regression.linear_model import OLS

from mlcore.types import Floats, Ints

Jobs = dict[str, Callable[[], Floats]]
Fitted = tuple[Floats, Callable[[Any], Floats]]  # weights, and rows -> number or probability
SOLVERS = ("lbfgs", "newton-cholesky", "newton-cg")
TOLERANCE = 1e-6  # the loosest at which scikit-learn's weights are right to four digits


def split(*arrays: Any) -> Any:
    return train_test_split(*arrays, test_size=0.2, random_state=0)


def linear(frame: pd.DataFrame) -> Jobs:
    def scikit(model: Any, X: Floats, y: Floats) -> Fitted:
        return model.fit(X, y).coef_, model.predict

    def statsmodels(X: Floats, y: Floats) -> Fitted:
        theta = OLS(y, np.column_stack([np.ones(len(X)), X])).fit().params
        return theta[1:], lambda rows: theta[0] + rows @ theta[1:]

    fits: dict[str, Callable[..., Fitted]] = {
        "LinearRegression": partial(scikit, LinearRegression(copy_X=False)),
        "Ridge (cholesky)": partial(scikit, Ridge(0, solver="cholesky", copy_X=False)),
        "statsmodels": statsmodels,
    }
    jobs: Jobs = {name: partial(_scaled, frame, fit) for name, fit in fits.items()}
    return jobs | {"glum": partial(_glum, frame, "normal")}


def logistic(frame: pd.DataFrame) -> Jobs:
    def scikit(solver: str, X: Floats, y: Floats) -> Fitted:
        model = LogisticRegression(C=np.inf, solver=solver, tol=TOLERANCE, max_iter=1_000).fit(X, y)
        return model.coef_[0], lambda rows: model.predict_proba(rows)[:, 1]

    jobs: Jobs = {
        f"LogisticRegression ({s})": partial(_scaled, frame, partial(scikit, s)) for s in SOLVERS
    }
    return jobs | {"glum": partial(_glum, frame, "binomial")}


def _scaled(frame: pd.DataFrame, fit: Callable[..., Fitted]) -> Floats:
    inputs = pd.get_dummies(frame.drop(columns="y"), drop_first=True).to_numpy(float)
    X, X_held, y, _ = split(inputs, frame["y"].to_numpy())
    scaler = StandardScaler(copy=False)
    X, X_held = scaler.fit_transform(X), scaler.transform(X_held)
    weights, predict = fit(X, y)
    predict(X_held)
    return np.asarray(weights / scaler.scale_)


def _glum(frame: pd.DataFrame, family: str) -> Floats:
    """glum scales for itself, and takes categories without turning them into columns."""
    inputs = frame.drop(columns="y")
    numeric = not len(inputs.select_dtypes("category").columns)
    X, X_held, y, _ = split(inputs.to_numpy() if numeric else inputs, frame["y"].to_numpy())
    model = GeneralizedLinearRegressor(family=family, alpha=0, drop_first=True).fit(X, y)
    model.predict(X_held)
    return np.asarray(model.coef_)


def polynomial(degree: int, *model: Any) -> Any:
    """Fitsheet's terms: products of standardised inputs, each standardised in turn."""
    powers = PolynomialFeatures(degree, include_bias=False)
    return make_pipeline(StandardScaler(), powers, StandardScaler(), *model)


@dataclass(frozen=True)
class Grid:
    frame: pd.DataFrame
    rows: Ints
    folds: list[tuple[Ints, Ints]]
    degrees: range
    lambdas: Floats

    def _arrays(self) -> tuple[Floats, Floats, list[Any]]:
        part = self.frame.iloc[self.rows]
        folds = [tuple(self.rows.searchsorted(side) for side in fold) for fold in self.folds]
        return part.drop(columns="y").to_numpy(), part["y"].to_numpy(), folds

    def search(self) -> Floats:
        X, y, folds = self._arrays()
        grid = {"polynomialfeatures__degree": self.degrees, "ridge__alpha": self.lambdas}
        search = GridSearchCV(
            polynomial(1, Ridge()), grid, scoring="neg_mean_squared_error", cv=folds, refit=False
        )
        errors: Floats = np.sqrt(-search.fit(X, y).cv_results_["mean_test_score"])
        return errors

    def ridge_cv(self) -> Jobs:
        """RidgeCV's own leave-one-out, which is many times faster than giving it five folds."""

        def lowest() -> Floats:
            X, y, _ = self._arrays()
            fits = (polynomial(d, RidgeCV(self.lambdas)).fit(X, y)[-1] for d in self.degrees)
            return np.sqrt([min(-fit.best_score_ for fit in fits)])

        return {"RidgeCV for each degree": lowest}

    def logistic_cv(self) -> Jobs:
        def lowest(solver: str) -> Floats:
            X, y, folds = self._arrays()
            model = LogisticRegressionCV(
                Cs=1 / self.lambdas[::-1],
                l1_ratios=(0,),
                cv=folds,
                scoring="neg_log_loss",
                solver=solver,
                max_iter=1_000,
                use_legacy_attributes=False,
            )
            fits = (polynomial(d, model).fit(X, y)[-1] for d in self.degrees)
            return np.array([min(-fit.scores_.mean(axis=0).max() for fit in fits)])

        return {f"LogisticRegressionCV ({s})": partial(lowest, s) for s in SOLVERS[:2]}


def _standardised(frame: pd.DataFrame) -> tuple[Floats, Floats]:
    X = frame.drop(columns="y").to_numpy()
    return (X - X.mean(axis=0)) / X.std(axis=0), frame["y"].to_numpy()


def vectorised_descent(frame: pd.DataFrame, steps: int, alpha: float) -> Floats:
    X, y = _standardised(frame)
    w, b, m, costs = np.zeros(X.shape[1]), 0.0, len(y), []
    for _ in range(steps):
        error = X @ w + b - y
        costs.append(error @ error / (2 * m))
        w, b = w - alpha * (error @ X) / m, b - alpha * error.mean()
    return np.append(b, w)


def plain_descent(frame: pd.DataFrame, steps: int, alpha: float) -> Floats:
    X, y = _standardised(frame)
    rows = [([1.0, *row], truth) for row, truth in zip(X.tolist(), y.tolist(), strict=True)]
    theta = [0.0] * (1 + X.shape[1])
    for _ in range(steps):
        slopes = [0.0] * len(theta)
        for row, truth in rows:
            error = sum(weight * x for weight, x in zip(theta, row, strict=True)) - truth
            for j, x in enumerate(row):
                slopes[j] += error * x / len(rows)
        theta = [weight - alpha * slope for weight, slope in zip(theta, slopes, strict=True)]
    return np.array(theta)
