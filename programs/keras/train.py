"""Trains a net on whichever back end Keras has: see docs/studies/keras-backends.md."""

from __future__ import annotations

import importlib
import json
import math
import os
import re
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import idx
import keras
import numpy as np
from keras import layers

# The rate falls in a straight line from this to zero, as in program:training.
FIRST_RATE = 0.05
MOST = 2**31 - 1
SERIES = {
    "train_loss": "loss",
    "train_accuracy": "accuracy",
    "test_loss": "val_loss",
    "test_accuracy": "val_accuracy",
}


def whole(name: str, default: int, least: int = 1) -> int:
    text = os.environ.get(name) or str(default)
    if not re.fullmatch("[0-9]{1,10}", text) or not least <= int(text) <= MOST:
        sys.exit(f"{name} must be a whole number from {least} to {MOST}, not '{text}'")
    return int(text)


def choice(name: str, *words: str) -> str:
    text = os.environ.get(name) or words[0]
    if text not in words:
        sys.exit(f"{name} must be {' or '.join(words)}, not '{text}'")
    return text


def hidden_layers() -> list[Any]:
    """Those of program:training."""
    small = choice("CK_TRAINING_NETS", "small", "published") == "small"
    if choice("CK_TRAINING_NET", "mlp", "convnet") == "mlp":
        widths = (256, 128) if small else (512, 512)
        return [layers.Flatten(), *(layers.Dense(width, "relu") for width in widths)]
    if small:
        front = [layers.Conv2D(8, 5), layers.MaxPooling2D(), layers.ReLU()]
        front += [layers.Conv2D(16, 5), layers.MaxPooling2D(), layers.ReLU()]
    else:
        front = [layers.Conv2D(filters, 3, activation="relu") for filters in (32, 64)]
        front += [layers.MaxPooling2D()]
    return [*front, layers.Flatten(), layers.Dense(64 if small else 128, "relu")]


def seed_weights(model: Any, seed: int) -> None:
    """Each back end has its own generator, so NumPy's gives them all the same start."""
    random = np.random.default_rng(seed)
    for weight in model.weights:
        if len(weight.shape) > 1:
            bound = math.sqrt(6 / math.prod(weight.shape[:-1]))
            weight.assign(random.uniform(-bound, bound, weight.shape).astype(np.float32))


def read_part(part: str, most: int) -> tuple[Any, Any]:
    images, labels = idx.read_images(Path(os.environ.get("CK_DATASET_PATH", ".")), part)
    return images[:most, ..., None].astype(np.float32) / 255, labels[:most].astype(np.int32)


def device_name(backend: Any) -> str:
    if backend.__name__ == "jax":
        return str(backend.default_backend()).upper()
    if backend.__name__ == "torch":
        return "GPU" if backend.cuda.is_available() else "CPU"
    return "GPU" if backend.config.list_physical_devices("GPU") else "CPU"


def main() -> None:
    # The first epoch is apart, so there must be another.
    epochs, batch = whole("CK_TRAINING_EPOCHS", 4, 2), whole("CK_TRAINING_BATCH_SIZE", 128)
    seed, hidden = whole("CK_TRAINING_SEED", 0, 0), hidden_layers()
    images, labels = read_part("train", whole("CK_TRAINING_IMAGES", MOST))
    test = read_part("t10k", whole("CK_TRAINING_TEST_IMAGES", MOST))

    keras.utils.set_random_seed(seed)
    model = keras.Sequential([keras.Input(images.shape[1:]), *hidden, layers.Dense(idx.CLASSES)])
    seed_weights(model, seed)
    steps = epochs * math.ceil(len(images) / batch)
    rate = keras.optimizers.schedules.PolynomialDecay(FIRST_RATE, steps, end_learning_rate=0.0)
    model.compile(
        optimizer=keras.optimizers.SGD(rate, momentum=0.9),
        loss=keras.losses.SparseCategoricalCrossentropy(from_logits=True),
        metrics=["accuracy"],
    )

    # Keras reads an epoch's loss before it tests, which waits for any work still queued.
    starts: list[float] = []
    times: list[float] = []
    clock = keras.callbacks.Callback()
    clock.on_epoch_begin = lambda epoch, logs=None: starts.append(time.perf_counter())
    clock.on_test_begin = lambda logs=None: times.append(time.perf_counter() - starts[-1])
    history = model.fit(
        images,
        labels,
        batch,
        epochs,
        verbose=0,
        callbacks=[clock],
        validation_data=test,
        validation_batch_size=1000,
    ).history
    if not all(map(math.isfinite, history["loss"] + history["val_loss"])):
        sys.exit("the loss diverged")

    backend = importlib.import_module(keras.backend.backend())
    ran_on = f"Keras {keras.__version__} on {backend.__name__} {backend.__version__}"
    result = {
        "execution_time": statistics.mean(times[1:]),
        "first_epoch_time": times[0],
        "epoch_time": times,
        "accuracy": history["val_accuracy"][-1],
        "loss": history["val_loss"][-1],
        "images": len(images),
        "ran_on": f"{ran_on}, {device_name(backend)}",
        **{name: history[key] for name, key in SERIES.items()},
    }
    Path("tmp-ck-timer.json").write_text(json.dumps(result))
    for epoch, (seconds, accuracy) in enumerate(zip(times, history["val_accuracy"]), 1):
        print(f"epoch {epoch}: {seconds:.3f} s, test accuracy {accuracy:.4f}")


if __name__ == "__main__":
    try:
        main()
    except idx.BadData as error:
        sys.exit(str(error))
