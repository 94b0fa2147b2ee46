"""The multilayer perceptron, as `portent model` offers it."""
import random

import pytest


@pytest.fixture
def table(portent):
    """A row is bad when its two numbers differ in sign, which no straight line can tell."""
    chance = random.Random(1)
    pairs = [(chance.choice([-1, 1]) * chance.uniform(1, 2), chance.choice([-1, 1]) * chance.uniform(1, 2))
             for _ in range(200)]
    path = portent.folder / "rows.csv"
    path.write_text("a,b,bad\n" + "".join(f"{a:.2f},{b:.2f},{int(a * b < 0)}\n" for a, b in pairs))
    return path, [a * b < 0 for a, b in pairs]


def test_only_training_needs_openblas(portent, table):
    path, bad = table
    train = ["model", "train", path, "--label", "bad", "--learner", "mlp", "-o", "rows.model",
             "--param", "layers=1 units=16 epochs=20 learning_rate=0.05"]
    portent.run(*train)

    # An empty file that the loader finds first stands for a missing library.
    (portent.folder / "libopenblas.so.0").touch()
    portent.env["LD_LIBRARY_PATH"] = str(portent.folder)
    rows = portent.rows("model", "predict", "rows.model", path)
    assert [float(row["probability"]) > 0.5 for row in rows] == bad
    assert "install the package libopenblas0" in portent.error(*train)
