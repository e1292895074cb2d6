import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from radioseg_stream.recognition.whisper import cache, thinning
from radioseg_stream.recognition.whisper.checkpoint import Checkpoint
from radioseg_stream.recognition.whisper.directions import Pairing, Spread
from radioseg_stream.recognition.whisper.fitted import FittedRunner
from radioseg_stream.recognition.whisper.prepare import prepare
from radioseg_stream.recognition.whisper.runner import HEAD
from tests.support import FAST

seeded = given(st.integers(0, 2**32 - 1))
quick = settings(max_examples=10, deadline=None)


def normal(seed):
    chance = np.random.default_rng(seed)
    return lambda *shape: chance.standard_normal(shape, np.float32)


def misfit(one, other):
    return (
        np.square(one - other).sum() / np.square(other - other.mean(axis=-2, keepdims=True)).sum()
    )


@quick
@seeded
def test_factors_keep_the_outputs_that_are_at_stake(seed):
    draw = normal(seed)
    inputs, weight, bias = draw(300, 48) + 3, draw(40, 48), draw(40)
    stakes = np.where(np.arange(40) < 8, 1000, 1).astype(np.float32)
    outputs = inputs
    for factor, offset in Spread(inputs).factors((weight, bias), stakes, 8):
        outputs = outputs @ factor.T + offset
    assert misfit(outputs[:, :8], (inputs @ weight.T + bias)[:, :8]) < 1e-4


@quick
@seeded
def test_narrow_heads_keep_their_products(seed):
    draw = normal(seed)
    one, other = draw(3, 200, 12) @ draw(3, 12, HEAD), draw(3, 200, HEAD)
    pairing = Pairing.of(one.mT @ one, other.mT @ other, np.zeros(3 * HEAD, np.float32))
    narrow_one, narrow_other = (
        (np.hstack(each) @ maps.T).reshape(200, 3, 16).swapaxes(0, 1)
        for each, maps in zip((one, other), pairing.narrowed(16), strict=True)
    )
    assert misfit(narrow_one @ narrow_other.mT, one @ other.mT) < 1e-4


@quick
@seeded
def test_the_bypass_stands_for_neurons_that_stay_straight(seed):
    draw, kept = normal(seed), np.arange(30) % 3 == 0
    fed, down = draw(50, 8), (draw(8, 30), draw(8))
    up = draw(30, 8), np.where(kept, 0, 40).astype(np.float32)  # far above 0, the curve is x
    offset = down[0][:, ~kept] @ up[1][~kept]
    parts = thinning.bypassed({"up": up, "down": down}, kept, np.ones(20, np.float32), offset)
    inputs = {"down": thinning.activity(fed, parts["up"]), "bypass": fed}
    thin = sum(x @ parts[name][0].T + parts[name][1] for name, x in inputs.items())
    assert misfit(thin, thinning.activity(fed, up) @ down[0].T + down[1]) < 1e-6


def test_the_shipped_plan_is_for_no_other_model():
    assert not list(thinning.plans_for(Checkpoint(cache.checkpoint(FAST))))


@pytest.fixture
def gentle_plan(tmp_path, monkeypatch):
    """It has every kind of cut, and each is slight."""
    cache.model_folder(FAST)  # now, or the plan would reach the cache
    model = Checkpoint(cache.checkpoint(FAST))
    layers, width, neurons = (
        model.config[key] for key in ("encoder_layers", "d_model", "encoder_ffn_dim")
    )
    kept = np.ones((layers, neurons), bool)
    for layer, row in enumerate(kept):
        row[np.abs(model[f"encoder.layers.{layer}.fc2.weight"]).sum(axis=0).argmin()] = False
    sizes = dict.fromkeys(thinning.INPUTS, width) | {"up": neurons}
    monkeypatch.setattr(thinning, "PLAN_FILE", tmp_path / "plan.npz")
    np.savez(
        thinning.PLAN_FILE,
        identity=thinning.identity(model),
        neurons=kept,
        slopes=np.zeros(kept.shape, np.float16),
        bias=np.zeros((layers, width), np.float32),
        mixed=np.full((layers, width), 0.1, np.float16),
        ranks=[[width - 32] * len(sizes)] * layers,
        widths=[[HEAD - 4, HEAD - 1]] * layers,
        **{f"stakes_{part}": np.zeros((layers, size), np.int8) for part, size in sizes.items()},
    )


def test_a_gently_thinned_encoder_hears_as_the_whole_one(gentle_plan, speech, tmp_path):
    prepare(cache.checkpoint(FAST), tmp_path)
    thin, whole = FittedRunner(tmp_path), FittedRunner(cache.model_folder(FAST))
    assert thin.encoder_rest[0][0].shape < whole.encoder_rest[0][0].shape
    x = whole.embed(speech[:64000], 1)
    for layer in range(len(whole.layers)):
        (own,), (expected,) = (each.through(layer, x, "y") for each in (thin, whole))
        assert misfit(own - x, expected - x) < 0.03
        x = expected
    assert len(thin.hear([speech[:64000]], False)[0].tokens) > 5
