"""Makes a checkpoint ready for the fitted runner."""

import json
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from importlib.resources import files
from pathlib import Path

import numpy as np
from scipy.signal import resample_poly
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from radioseg_stream.plumbing.cpus import usable_cpus
from radioseg_stream.recognition.whisper.checkpoint import Checkpoint
from radioseg_stream.recognition.whisper.fitted import (
    FACTS_FILE,
    REST_FILE,
    FittedRunner,
    Memory,
    in_silence,
)
from radioseg_stream.recognition.whisper.network import (
    unwidened,
    write_encoder_layer,
    write_network,
)
from radioseg_stream.recognition.whisper.runner import (
    FULL_WINDOW,
    HEAD,
    Table,
    features_of,
    most_tokens,
)
from radioseg_stream.recognition.whisper.thinning import LayerPlan, plans_for, thinned
from radioseg_stream.recognition.whisper.tokens import END
from radioseg_stream.units import Samples

_PROBE = (  # about 11 s when it is voiced; any sentences would do
    "けさ六時ごろ、東北地方で強い地震があり、宮城県で震度五弱の揺れを観測しました。"
    "日本銀行は、きょうの会合で、政策金利を引き上げることを決めました。"
)
_REST_FROM = 750  # the frame from which the probe's window is surely silent
_ENCODER_SAMPLE, _DECODER_SAMPLE = 64, 128  # frames of the rest, for each head
_RUNS = (1, 4, 5, 7, 10, 11, 13, 16)  # lines of the bulletin that start a clip; they vary in length
_MOST_WORKERS = 4
_EVEN_SHARE = 0.2  # of the sample is drawn evenly, for the frames that other speech looks at


def prepare(checkpoint: Path, folder: Path, whole: bool = False) -> None:
    """Unless it is to stay `whole`, its encoder is thinned if there is a plan for that."""
    model = Checkpoint(checkpoint)
    config, kept = model.config, model.japanese_tokens()
    tokens = [model.tokenizer.id_to_token(number) or "<||>" for number in kept]
    depth, heads = config["decoder_layers"], config["decoder_attention_heads"]
    unwanted = set(config.get("suppress_tokens") or ())
    facts = {
        "bands": config["num_mel_bins"],
        "heads": heads,
        "encoder_layers": config["encoder_layers"],
        "decoder_layers": depth,
        "tokens": tokens,
        "suppressed": [
            at
            for at, (number, token) in enumerate(zip(kept, tokens, strict=True))
            if token != END and (number in unwanted or token.startswith("<|"))
        ],
        # The heads that follow the speech. Where they are not named, the later half is searched.
        "aligning": [pair for pair in config.get("alignment_heads", ()) if pair[0] < depth]
        or [(layer, head) for layer in range(depth // 2, depth) for head in range(heads)],
    }
    write_network(model, kept, folder)
    (folder / FACTS_FILE).write_text(json.dumps(facts), encoding="ascii")
    shapes = ((HEAD, 0), (0, HEAD), (1, 0))
    nothing = np.zeros((1, 0, config["encoder_attention_heads"] * (HEAD + 1)), np.float32)
    no_memory = Memory(*(np.zeros((1, heads, *shape), np.float32) for shape in shapes))
    _save_rest(folder, [[nothing] * 2] * config["encoder_layers"], [no_memory] * depth)
    encoder_rest, decoder_rest = _rest_of(FittedRunner(folder), voiced(_PROBE))
    _save_rest(folder, encoder_rest, decoder_rest)
    if not whole and (plans := list(plans_for(model))):
        _save_rest(folder, _thin(model, folder, plans), decoder_rest)


def _thin(model: Checkpoint, folder: Path, plans: list[LayerPlan]) -> list[list[Table]]:
    """Returns the rest, as the thinned layers need it."""

    def write(layer: int, inputs: dict[str, Table]) -> list[Table]:
        parts, rest = thinned(model, layer, plans[layer], inputs, runner.encoder_rest[layer])
        runner.layers[layer] = None  # its file is about to be replaced
        write_encoder_layer(model, folder, layer, parts)
        return rest

    runner, jobs = FittedRunner(folder), list[Future[list[Table]]]()
    workers = min(usable_cpus(), _MOST_WORKERS)
    with threadpool_limits(1), ThreadPoolExecutor(workers) as pool:  # or BLAS would fight the pool
        for layer, inputs in enumerate(sample_inputs(runner)):
            jobs.append(pool.submit(write, layer, inputs))
            wait(jobs[:-workers])  # or the inputs of every layer would pile up
    return [job.result() for job in jobs]


def sample_inputs(runner: FittedRunner) -> Iterator[dict[str, Table]]:
    """What the parts of each whole layer are given, from a bulletin in many disguises."""
    text = files("radioseg_stream").joinpath("data", "demo-bulletin.txt").read_text("utf-8")
    chance, names = np.random.default_rng(0), ("normed", "mixed", "fed")
    clips = [_disguised(line, chance) for line in text.split()]
    runs = np.split(np.array(clips, object), _RUNS)
    rows = [runner.embed(np.concatenate(run), runner.squeeze) for run in runs]
    for layer in range(len(runner.layers)):
        outputs = (runner.through(layer, x, "y", *names) for x in rows)
        rows, *tables = map(list, zip(*outputs, strict=True))
        normed, mixed, fed = (np.concatenate(each, axis=1)[0] for each in tables)
        yield dict(zip(names, (normed, unwidened(mixed), fed), strict=True))


def _save_rest(folder: Path, encoder: list[list[Table]], decoder: list[Memory]) -> None:
    tables = dict(zip(Memory._fields, map(np.array, zip(*decoder, strict=True)), strict=True))
    for layer, (keys, values) in enumerate(encoder):
        tables |= {f"keys{layer}": keys, f"values{layer}": values}
    np.savez(folder / REST_FILE, allow_pickle=False, **tables)


def voiced(text: str, half_tones: float = 0, thirtieths: int = 30) -> Samples:
    """It is played at so many thirtieths of its rate, which changes the size of the speaker."""
    import pyopenjtalk

    speed = 1.25 * 30 / thirtieths
    said = pyopenjtalk.tts(text, speed=speed, half_tone=half_tones, use_vanilla=True)[0]
    samples = resample_poly(said, 10, thirtieths)
    return np.asarray(samples / np.abs(samples).max() / 2, np.float32)


def _disguised(text: str, chance: np.random.Generator) -> Samples:
    return with_noise(voiced(text, chance.uniform(-12, 2), int(chance.integers(24, 36))), chance)


def with_noise(clip: Samples, chance: np.random.Generator) -> Samples:
    """Of any colour from white to brown, and from 8 to 45 dB under it."""
    spectrum = np.fft.rfft(chance.normal(size=len(clip)))
    noise = np.fft.irfft(spectrum / np.arange(1, len(spectrum) + 1) ** chance.random(), len(clip))
    level = clip.std() / noise.std() * 10 ** (-chance.uniform(8, 45) / 20)
    return np.asarray(clip + level * noise, np.float32)


def _rest_of(runner: FittedRunner, probe: Samples) -> tuple[list[list[Table]], list[Memory]]:
    """Hear the probe in a full window, and note where in the silence each head looks."""
    features = features_of(probe, runner.bands)
    (x,) = runner.stem.run(None, {"features": in_silence(features, FULL_WINDOW)})
    rest = []
    for layer in range(len(runner.layers)):
        x, *parts = runner.through(layer, x, "y", *"qkv")
        queries, keys, values = (
            p.reshape(1, FULL_WINDOW, -1, HEAD + 1).swapaxes(1, 2) for p in parts
        )
        keys = keys.swapaxes(2, 3)
        looks = softmax(queries[0, :, : features.shape[1] // 2] @ keys[0], axis=2).sum(axis=1)
        keys, values, bias = _sampled(keys, values, looks, _ENCODER_SAMPLE)
        keys[:, :, HEAD:] = bias
        by_frame = np.stack([keys.swapaxes(2, 3), values]).swapaxes(2, 3)
        rest.append(list(by_frame.reshape(2, 1, _ENCODER_SAMPLE, -1)))
    encoded = runner.bridge.run(None, {"x": x})
    totals = [np.zeros(1, np.float32)] * (len(encoded) // 2)

    def watch(outputs: dict[str, Table]) -> None:
        totals[:] = [total + outputs[f"a{n}"][0].sum(axis=1) for n, total in enumerate(totals)]

    runner.decode([list(encoded)], [most_tokens(probe)], 1, watch)
    layers = zip(encoded[::2], encoded[1::2], totals, strict=True)
    return rest, [_sampled(*layer, _DECODER_SAMPLE) for layer in layers]


def _sampled(keys: Table, values: Table, looks: Table, count: int) -> Memory:
    """By importance sampling, so that attention to the sample adds up as to the whole."""
    silent = looks[:, _REST_FROM:].astype(np.float64) + 1e-30
    shares = silent / silent.sum(axis=1, keepdims=True)
    chances = (1 - _EVEN_SHARE) * shares + _EVEN_SHARE / shares.shape[1]
    marks = (np.arange(count) + 0.5) / count
    chosen = np.stack([np.searchsorted(row, marks) for row in chances.cumsum(axis=1)])
    bias = -np.log(count * np.take_along_axis(chances, chosen, 1))
    frames = (chosen + _REST_FROM)[None]
    return Memory(
        np.take_along_axis(keys, frames[:, :, None, :], 3),
        np.take_along_axis(values, frames[..., None], 2),
        bias[None, :, None].astype(np.float32),
    )
