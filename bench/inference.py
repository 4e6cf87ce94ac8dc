"""Prints how many states a second onnxruntime scores with a network, in batches of 1,024 on all cores."""

import sys
import time

import numpy as np
import onnxruntime

BATCH = 1024


def rate(path: str) -> float:
    session = onnxruntime.InferenceSession(path)
    first = session.get_inputs()[0]
    batch = {first.name: np.random.default_rng(0).integers(0, 5, (BATCH, first.shape[1])).astype(np.float32)}
    rates = []
    for _ in range(7):
        start = time.perf_counter()
        for _ in range(200):
            session.run(None, batch)
        rates.append(200 * BATCH / (time.perf_counter() - start))
    return sorted(rates)[len(rates) // 2]


if __name__ == "__main__":
    print(rate(sys.argv[1]))
