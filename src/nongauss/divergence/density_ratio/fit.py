"""The four steps: encode, fit the learners, stack them, and average the log ratio."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nongauss._kernels.threads import limit_blas_threads, map_chunks
from nongauss.divergence.density_ratio.contributions import compute_shapley_shares
from nongauss.divergence.density_ratio.design import Design, make_design
from nongauss.divergence.density_ratio.features import Encoder, Features
from nongauss.divergence.density_ratio.functionals import estimate_js, estimate_kl, is_unbounded
from nongauss.divergence.density_ratio.learners.base import Learner, Model
from nongauss.divergence.density_ratio.learners.copula import fit_copula
from nongauss.divergence.density_ratio.learners.frequencies import fit_frequency_tables
from nongauss.divergence.density_ratio.learners.gaussian import fit_gaussians
from nongauss.divergence.density_ratio.learners.mixture import fit_mixtures
from nongauss.divergence.density_ratio.learners.network import fit_network
from nongauss.divergence.density_ratio.learners.regressions import fit_regressions
from nongauss.divergence.density_ratio.learners.rotation import fit_rotated_copula
from nongauss.divergence.density_ratio.learners.trees import fit_trees
from nongauss.divergence.density_ratio.parameters import FOLD_COUNT, SCREENING_ROWS
from nongauss.divergence.density_ratio.stacking import fit_stack
from nongauss.tabular.table import EncodedTable

# Of the density models, only the one with the highest held-out likelihood enters the stack.
DENSITY_MODELS: dict[str, Learner] = {
    "mixture": fit_mixtures,
    "rotated copula": fit_rotated_copula,
    "copula": fit_copula,
    "Gaussian": fit_gaussians,
}
# In this order, compiled learners run beside those that hold the interpreter lock.
LEARNERS: dict[str, Learner] = {
    "trees": fit_trees,
    **DENSITY_MODELS,
    "network": fit_network,
    "regressions": fit_regressions,
    "frequencies": fit_frequency_tables,
}


@dataclass(frozen=True, eq=False)
class DensityRatio:
    """A fitted log p/q, and its summaries in nats.

    The columns of `held_out`, `in_sample` and `weights` are the log ratio of each of `models`,
    and a constant. Their rows are those of `design`.
    """

    table: EncodedTable
    design: Design
    encoder: Encoder
    models: dict[str, Model]
    held_out: np.ndarray
    in_sample: np.ndarray
    weights: np.ndarray
    misspecification_probability: float  # of the density model, given the labels
    unbounded: bool

    @cached_property
    def kl(self) -> tuple[float, tuple[float, float]]:
        """The estimate of KL(P ‖ Q), and its 95% confidence interval."""
        scores = self.held_out @ self.weights, self.in_sample @ self.weights
        return estimate_kl(
            *scores,
            self.design,
            misspecification_probability=self.misspecification_probability,
            weight_count=int(np.count_nonzero(self.weights[:-1])),
            unbounded=self.unbounded,
        )

    @property
    def js(self) -> tuple[float, tuple[float, float]]:
        """The estimate of the Jensen-Shannon divergence, and its 95% confidence interval."""
        return estimate_js(self.held_out @ self.weights, self.in_sample @ self.weights, self.design)

    @property
    def estimate(self) -> float:
        return self.kl[0]

    @property
    def interval(self) -> tuple[float, float]:
        return self.kl[1]

    @cached_property
    def log_ratios(self) -> np.ndarray:
        """The held-out log p/q at every row of x, in its order."""
        log_ratios, labels = np.full(self.table.row_counts[0], np.nan), self.design.labels
        log_ratios[self.design.rows[labels]] = self.held_out[labels] @ self.weights
        rest = np.flatnonzero(np.isnan(log_ratios))
        log_ratios[rest] = self.predict(self.table.values, rest)
        return log_ratios

    def predict(self, values: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """Return log p/q at these `rows` of `values`, which has the columns of `table`."""
        indices = np.arange(len(values)) if rows is None else rows

        def predict_chunk(start: int, stop: int) -> np.ndarray:
            chunk = values[np.ix_(indices[start:stop], self.design.columns)]
            noise = np.random.default_rng(start).random(chunk.shape)
            return self._predict_fold(chunk, np.zeros(len(chunk), int), noise)

        with limit_blas_threads():
            chunks = map_chunks(predict_chunk, len(indices), min(2**21 // values.shape[1], 2**14))
        return np.concatenate([np.empty(0), *chunks])

    def compute_contributions(self) -> np.ndarray:
        """Return each column's part of `estimate`, in nats and in the order of `table.columns`."""
        shares, design = np.zeros(len(self.table.columns)), self.design
        if self.models:
            values = self.table.values[np.ix_(design.rows, design.columns)]
            is_numeric = np.isin(np.arange(values.shape[1]), self.encoder.numeric)
            with limit_blas_threads():
                shares[design.columns] = compute_shapley_shares(
                    self._predict_fold, values, is_numeric, design, self.held_out @ self.weights
                )
        return self.estimate * shares

    def _predict_fold(self, values: np.ndarray, folds: np.ndarray, noise: np.ndarray) -> np.ndarray:
        return (
            _compute_scores(self.models, self.encoder.encode_rows(values, folds, noise))
            @ self.weights
        )


def fit_density_ratio(
    table: EncodedTable,
    *,
    groups: np.ndarray | None = None,
    learners: Mapping[str, Learner] = LEARNERS,
) -> DensityRatio:
    """Fit log p/q to a table of two samples, x from P and then y from Q.

    Parameters
    ----------
    table : EncodedTable
    groups : ndarray of shape (n_rows,), optional
        An integer code for each row. Rows with one code share a fold, and count as one unit in the
        confidence interval. The default is `table.groups`.
    learners : mapping, optional
        A subset of `LEARNERS`, for an ablation study.
    """
    design = make_design(table, table.groups if groups is None else groups)
    values, labels = table.values[np.ix_(design.rows, design.columns)], design.labels
    encoder = Encoder(values, table.is_categorical[design.columns], design.units)
    features = encoder.encode_rows(
        values, design.folds, np.random.default_rng(0).random(values.shape)
    )
    del values
    with limit_blas_threads():
        models = _fit_learners(learners, features, labels) if design.is_informative else {}
        folds = design.folds, (design.folds + 1) % FOLD_COUNT
        held_out, in_sample = map_chunks(
            lambda k, _: _compute_scores(models, replace(features, folds=folds[k])), 2, 1
        )
    weights, probability = fit_stack(held_out, labels, make_prior_weights(models))
    weights *= bool(models)
    is_gaussian = "Gaussian" in models and probability < 0.5
    unbounded = is_unbounded(features, held_out @ weights, design, is_gaussian=is_gaussian)
    return DensityRatio(
        table, design, encoder, models, held_out, in_sample, weights, probability, unbounded
    )


def make_prior_weights(names: Iterable[str]) -> np.ndarray:
    """Return the stack's weights under which the density model and the frequencies are right."""
    return np.r_[[name in DENSITY_MODELS or name == "frequencies" for name in names], 0.0]


def _fit_learners(
    learners: Mapping[str, Learner], features: Features, labels: np.ndarray
) -> dict[str, Model]:
    """Return the likeliest density model, and every other learner that applies."""
    names = list(learners)

    def fit_learner(index: int, _: int) -> Model | None:
        rows = slice(SCREENING_ROWS if names[index] in DENSITY_MODELS else None)
        return learners[names[index]](features[rows], labels[rows])

    fitted = zip(names, map_chunks(fit_learner, len(names), 1), strict=True)
    models = {name: model for name, model in fitted if model}
    if densities := {name: models.pop(name) for name in DENSITY_MODELS if name in models}:
        best = max(densities, key=lambda name: densities[name].log_likelihood)
        refitted = len(labels) > SCREENING_ROWS and learners[best](features, labels)
        models[best] = refitted or densities[best]
    return models


def _compute_scores(models: dict[str, Model], rows: Features) -> np.ndarray:
    """Return the stack's inputs: each model's log ratio, and a constant."""
    scores = [model.predict(rows) for model in models.values()]
    return np.column_stack([*scores, np.ones(len(rows.folds))])
