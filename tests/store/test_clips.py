import av
import pytest

from radioseg_stream.audio.recent import RecentAudio
from radioseg_stream.store.clips import ClipStore


def test_clips_keep_to_their_budget_and_spare_other_files(speech, tmp_path):
    (tmp_path / "mine.mp3").write_bytes(bytes(999_999))
    audio, paths = RecentAudio(), []
    audio.add(0, speech[:160000])
    for _ in range(3):
        store = ClipStore(tmp_path, 120_000)
        paths.append(store.new_path("a"))
        assert store.save(paths[-1], audio.between(0, 10), "")
    assert sorted(tmp_path.iterdir()) == [*paths[1:], tmp_path / "mine.mp3"]


def test_a_clip_starts_anywhere_and_keeps_time_across_a_loss(speech, tmp_path):
    audio, store = RecentAudio(), ClipStore(tmp_path, 1e6)
    audio.add(500, speech[:80000])
    audio.add(508, speech[80000:160000])
    path = store.new_path("a")
    assert store.save(path, audio.between(502, 512), "見出し")
    with av.open(path) as clip:
        assert clip.metadata["title"] == "見出し"
        assert sum(f.samples for f in clip.decode(audio=0)) / 16000 == pytest.approx(10, abs=0.1)
