"""Makes x.onnx and o.onnx: small networks that imitate perfect play, but not perfectly. Needs numpy and onnx."""

from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

Board = tuple[int, ...]
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
HIDDEN = 32


def is_won(board: Board) -> bool:
    return any(board[a] == board[b] == board[c] != 0 for a, b, c in LINES)


def worth(board: Board, mark: int, cell: int) -> float:
    """1 if this move wins, 0 if it draws and -1 if it loses; a little less the later that happens."""
    after = (*board[:cell], mark, *board[cell + 1 :])
    return 1.0 if is_won(after) else -0.9 * best(after, 3 - mark)


@cache
def best(board: Board, mark: int) -> float:
    return max((worth(board, mark, cell) for cell in range(9) if not board[cell]), default=0.0)


def train(mark: int, path: Path) -> None:
    boards = [board for board in product(range(3), repeat=9) if 0 in board and not is_won(board)]
    cells = np.array(boards)
    inputs = np.hstack([cells == 1, cells == 2]).astype(float)
    good = np.array([[not b[cell] and worth(b, mark, cell) == best(b, mark) for cell in range(9)] for b in boards])
    random = np.random.default_rng(mark)
    weights = [random.normal(0, 0.3, shape) for shape in [(18, HIDDEN), (HIDDEN,), (HIDDEN, 9), (9,)]]
    for _ in range(6000):
        batch = random.integers(0, len(boards), 128)
        hidden = np.maximum(inputs[batch] @ weights[0] + weights[1], 0)
        odds = np.exp(hidden @ weights[2] + weights[3]) * (cells[batch] == 0)
        wanted = odds * good[batch]
        error = (odds / odds.sum(1, keepdims=True) - wanted / wanted.sum(1, keepdims=True)) / len(batch)
        inner = error @ weights[2].T * (hidden > 0)
        gradients = [inputs[batch].T @ inner, inner.sum(0), hidden.T @ error, error.sum(0)]
        weights = [weight - 0.2 * gradient for weight, gradient in zip(weights, gradients, strict=True)]
    graph = helper.make_graph(
        [
            helper.make_node("Gemm", ["board", "w0", "w1"], ["sums"]),
            helper.make_node("Relu", ["sums"], ["hidden"]),
            helper.make_node("Gemm", ["hidden", "w2", "w3"], ["scores"]),
        ],
        "player",
        [helper.make_tensor_value_info("board", onnx.TensorProto.FLOAT, ["batch", 18])],
        [helper.make_tensor_value_info("scores", onnx.TensorProto.FLOAT, ["batch", 9])],
        [numpy_helper.from_array(weight.astype(np.float32), f"w{index}") for index, weight in enumerate(weights)],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)


if __name__ == "__main__":
    train(1, Path(__file__).with_name("x.onnx"))
    train(2, Path(__file__).with_name("o.onnx"))
