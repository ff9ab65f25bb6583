"""The paper's models one after another with plain `fit` calls. Takes the JSON of a run, whose epochs it repeats."""

import json
import os
import sys
from pathlib import Path

import keras
import numpy as np
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fsocore.ml.catalogue import MODELS, NETWORKS
from fsocore.ml.classical import estimator
from fsocore.ml.fitting import Method, network_examples
from fsocore.ml.models import sequence_columns, windows
from fsocore.ml.networks import build_network
from fsocore.ml.study.datasets import built_in
from fsocore.ml.study.fits import fit_splits
from fsocore.ml.study.settings import TrainSettings


def network_predictions(name, learned, target, tested, epochs):
    scaling, _, training, validation = network_examples(name, learned, target, Method())
    network = build_network(name, training[0].shape[1:], 0)
    network.compile("adam", "mse")
    network.fit(*training, batch_size=32, epochs=epochs, validation_data=validation, verbose=0)
    is_sequence = MODELS[name].is_sequence
    rows = sequence_columns(tested, scaling)[windows(tested)[0]] if is_sequence else scaling.apply(tested.values)
    predicted = network.predict(rows, verbose=0)[:, 0]
    keras.backend.clear_session()
    return predicted


def main():
    epochs = {model["name"]: model["epochs"] for model in json.loads(Path(sys.argv[1]).read_text())["models"]}
    data = built_in(TrainSettings())
    splits, predicted = fit_splits(data.inputs, data.split, 5, 42), {}
    for name in (name for name in epochs if not MODELS[name].members):
        for number, split in enumerate(splits):
            learned, target, tested = (
                data.inputs.take(split.train),
                data.target[split.train],
                data.inputs.take(split.test),
            )
            if name in NETWORKS:
                predicted[name, number] = network_predictions(name, learned, target, tested, epochs[name][number])
            else:
                model = make_pipeline(StandardScaler(), estimator(name, MODELS[name].settings, 42, os.cpu_count()))
                predicted[name, number] = model.fit(learned.values, target).predict(tested.values)
    # The hybrids reuse their members' predictions here too.
    stacked = [np.concatenate([predicted[name, fold] for fold in range(1, 6)]) for name in MODELS["stacking"].members]
    Ridge().fit(np.transpose(stacked), np.concatenate([data.target[split.test] for split in splits[1:]]))


if __name__ == "__main__":
    main()
