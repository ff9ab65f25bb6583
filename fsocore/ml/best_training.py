"""Fitting `best`. Every choice is made by validation inside the rows that it is given."""

from dataclasses import replace
from typing import Any

import lightgbm
import numpy as np
from scipy.optimize import nnls

from fsocore.core.arrays import Floats
from fsocore.ml.classical import shares
from fsocore.ml.inputs import Inputs, Scaling, folds, thinned
from fsocore.ml.models import (
    BestModel,
    Derivation,
    TreeEnsemble,
    alike_pairs,
    design,
    drifts_slowly,
    physics_terms,
    weighted_terms,
)
from fsocore.ml.trees import from_lightgbm

_LEARNING_RATE, _MOST_ROUNDS = 0.05, 800
# Trial fits take larger steps on fewer rows.
_TRIAL_RATE, _TRIAL_ROUNDS, _TRIAL_ROWS = 0.2, 100, 6000
_NEWEST_ROWS_TRIED = 100_000
_MOST_COLUMNS = 20
# What a change must take off the validation error to be worth its complexity.
_GAIN_FOR_PAIR, _GAIN_FOR_HISTORY, _GAIN_FOR_DRIFTER = 0.05, 0.03, 0.03
_HUBER = {"objective": "huber", "alpha": 0.45}
_LEAST_TERM_ROWS = 3


def fit_best(
    inputs: Inputs, target: Floats, has_physics: bool, may_use_history: bool, seed: int, threads: int
) -> BestModel:
    weights = _term_weights(inputs, target) if has_physics else np.zeros(0)
    terms = weighted_terms(inputs, weights)
    residual = target - terms.sum(axis=1)
    start, scale = float(residual.mean()), float(residual.std()) or 1.0
    residual = (residual - start) / scale
    settings: dict[str, Any] = {"seed": seed, "num_threads": threads}

    tried = thinned(len(inputs), _NEWEST_ROWS_TRIED, seed)
    if inputs.times is not None:
        tried = np.arange(len(inputs))[-_NEWEST_ROWS_TRIED:]
    trials = _Trials(inputs.take(tried), terms[tried], residual[tried], settings)
    derivation = trials.choose_columns(may_use_history and inputs.times is not None)
    loss, rounds = trials.choose_loss(derivation)

    matrix, _ = design(inputs, derivation, terms)
    scaling = Scaling.standard(matrix)
    # A site drifts, so the oldest rows of a series count for a third as much as the newest.
    recency = None if inputs.times is None else np.exp(np.linspace(-1, 0, len(inputs)))
    settings |= _tree_settings(len(inputs)) | loss | {"learning_rate": _LEARNING_RATE}
    rows = lightgbm.Dataset(scaling.apply(matrix).astype(np.float32), residual, weight=recency, params=settings)
    # Greedy splits and random ones err differently, so their average beats either.
    boosters = [
        lightgbm.train(settings, rows, rounds),
        lightgbm.train(settings | {"extra_trees": True}, rows, min(2 * rounds, _MOST_ROUNDS)),
    ]
    importance = shares(np.sum([booster.feature_importance("gain") for booster in boosters], axis=0))
    trees = TreeEnsemble(*from_lightgbm(*boosters, start=start, scale=scale), importance)
    return BestModel(weights, derivation, scaling, trees)


def _term_weights(inputs: Inputs, target: Floats) -> Floats:
    """No weight is negative, and a term that the rows hardly show keeps the physics' own weight of 1."""
    terms = physics_terms(inputs)
    is_shown = np.count_nonzero(terms, axis=0) >= _LEAST_TERM_ROWS
    weights = np.ones(terms.shape[1])
    weights[is_shown] = nnls(terms[:, is_shown], target - terms[:, ~is_shown].sum(axis=1))[0]
    return weights


def _tree_settings(row_count: int) -> dict[str, Any]:
    is_small = row_count < 2000
    return {
        "num_leaves": 15 if is_small else 47,
        "min_data_in_leaf": int(np.clip(row_count // 250, 3, 60)),
        "feature_fraction_bynode": 1.0 if is_small else 0.3,
        "bagging_fraction": 1.0 if is_small else 0.5,
        "bagging_freq": 1,
        "max_bin": 127,
        "min_data_in_bin": 1,
        "feature_pre_filter": False,
        "force_col_wise": True,
        "deterministic": True,
        "verbose": -1,
    }


class _Trials:
    """Quick fits that compare one choice with another."""

    def __init__(self, inputs: Inputs, terms: Floats, residual: Floats, settings: dict[str, Any]) -> None:
        self.inputs, self.terms, self.residual = inputs, terms, residual
        self.rows = thinned(len(inputs), _TRIAL_ROWS, settings["seed"])
        sample = inputs.take(self.rows)
        # The first parts of a series are too short to judge by.
        self.folds = folds(sample, 3, settings["seed"]) if inputs.times is None else folds(sample, 5, 0)[-3:]
        quick = {"learning_rate": _TRIAL_RATE, "max_bin": 63, "num_leaves": 15, "metric": "l2"}
        self.settings = settings | _tree_settings(len(self.rows)) | quick

    def choose_columns(self, may_use_history: bool) -> Derivation:
        chosen = Derivation(np.arange(len(self.inputs.names)), np.zeros((0, 2), np.intp), may_use_history)
        if not self.folds:
            return chosen
        if may_use_history and len(chosen.columns) > _MOST_COLUMNS:
            chosen = replace(chosen, columns=self._most_used(replace(chosen, uses_history=False)))
        error = self._error(chosen)[0]

        def keep_if_better(candidate: Derivation, gain: float) -> None:
            nonlocal chosen, error
            if (new_error := self._error(candidate)[0]) < error * (1 - gain):
                chosen, error = candidate, new_error

        for pair in alike_pairs(self.inputs):
            keep_if_better(replace(chosen, pairs=np.vstack([chosen.pairs, pair])), _GAIN_FOR_PAIR)
        if self.inputs.times is None:
            return chosen
        # A column that drifts slowly lets trees memorise the days, so it must earn its place.
        for column in chosen.columns:
            if len(chosen.columns) > 1 and drifts_slowly(self.inputs.values[:, column], self.inputs):
                keep_if_better(replace(chosen, columns=chosen.columns[chosen.columns != column]), -_GAIN_FOR_DRIFTER)
        if may_use_history:
            # Short trials undersell history. But with physics, a model that the planner can use is worth more.
            has_physics = self.terms.shape[1] > 0
            keep_if_better(replace(chosen, uses_history=False), (-1 if has_physics else 3) * _GAIN_FOR_HISTORY)
        return chosen

    def choose_loss(self, derivation: Derivation) -> tuple[dict[str, Any], int]:
        """Squared or Huber loss, and the number of rounds for the real fit."""
        if not self.folds:
            return {}, _TRIAL_ROUNDS
        outcomes = [(*self._error(derivation, loss), loss) for loss in ({}, _HUBER)]
        _, rounds, loss = min(outcomes, key=lambda outcome: outcome[0])
        return loss, min(_MOST_ROUNDS, round(3 * rounds * _TRIAL_RATE / _LEARNING_RATE))

    def _dataset(self, derivation: Derivation) -> lightgbm.Dataset:
        matrix = design(self.inputs, derivation, self.terms)[0][self.rows]
        return lightgbm.Dataset(Scaling.standard(matrix).apply(matrix), self.residual[self.rows])

    def _error(self, derivation: Derivation, loss: dict[str, Any] | None = None) -> tuple[float, int]:
        """The least validation RMSE, and the rounds that reach it."""
        stop = lightgbm.early_stopping(10, verbose=False)
        settings = self.settings | (loss or {})
        curve = lightgbm.cv(settings, self._dataset(derivation), _TRIAL_ROUNDS, self.folds, callbacks=[stop])
        errors = np.sqrt(np.array(curve["valid l2-mean"]))
        return float(errors.min()), int(errors.argmin()) + 1

    def _most_used(self, derivation: Derivation) -> Any:
        gains = lightgbm.train(self.settings, self._dataset(derivation), _TRIAL_ROUNDS).feature_importance("gain")
        return np.sort(np.argsort(-gains[self.terms.shape[1] :][: len(derivation.columns)])[:_MOST_COLUMNS])
