import pytest

from radioseg_stream import RadiosegError
from radioseg_stream.daemon.config import DaemonConfig, read_config
from tests.support import ROOT, refusal

STATION = '[stations.a]\nsource = "-"\n'


@pytest.mark.parametrize("path", sorted((ROOT / "configs").glob("*.toml")), ids=lambda p: p.name)
def test_the_examples_are_valid(path):
    assert DaemonConfig.parse(read_config(path)).stations


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("patiense = 3\n" + STATION, r"patiense: unknown setting \(did you mean patience"),
        ("pause = -1\n" + STATION, "pause: Input should be greater"),
        ("journal = 3\n" + STATION, "journal: expected a path, or false"),
        ('publish = "5556"\n' + STATION, "publish: an endpoint looks like"),
        ('metrics = "0.0.0.0:9556"\n' + STATION, "metrics: anyone could read"),
        ('[stations.a]\nsource = "ftp://me:SECRET@127.0.0.1/"', "stations.a.source: expected"),
        (STATION + "channel = 2", "stations.a: channel does not apply"),
        (STATION + 'headers = {A = "SECRET\\nB: c"}', "stations.a.headers: a header is"),
        (STATION + STATION.replace(".a", ".b"), "only one station"),
        ('[stations."a/b"]\nsource = "-"', "'a/b' is not a name"),
        ("", "stations: Field required"),
        ("pause = ", "not valid TOML"),
    ],
)
def test_a_mistake_is_named_by_its_key(text, cause, tmp_path):
    (tmp_path / "c.toml").write_text(text)
    with pytest.raises(RadiosegError, match=cause) as error:
        DaemonConfig.parse(read_config(tmp_path / "c.toml"))
    assert "SECRET" not in str(error.value)


def test_a_file_saved_on_windows_with_relative_paths(tmp_path):
    text = '# 東京の設定です\njournal = "j.sqlite"\nwatch = ["地震"]\n' + STATION
    (tmp_path / "c.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    config = DaemonConfig.parse(read_config(tmp_path / "c.toml"))
    assert (config.journal, config.watch) == (tmp_path / "j.sqlite", ("地震",))


def test_the_command_needs_a_source():
    assert "give a source" in refusal("monitor")
