import threading
from contextlib import closing

from subconscious.core.app import App, sample_home
from subconscious.core.base.clock import Clock
from subconscious.core.domain.concept import KINDS
from subconscious.core.sample.replay import replay
from subconscious.models.language import ModelError
from tests.conftest import START


def test_the_sample_spans_every_channel_and_kind_and_stays_out_of_the_real_home(cli, tmp_path):
    found = cli.json("demo", "--home", tmp_path / "sample")
    assert {each["kind"] for each in found["concepts"]} == set(KINDS)
    types = {each["source_type"] for each in found["concepts"]}
    assert types == {"mail", "slack", "notion", "imessage", "whatsapp", "note"}
    assert {each["response"] for each in found["agenda"]} >= {"accepted", "none"}
    assert cli.json("messages") == []


def test_it_can_be_replayed_again_but_never_over_real_data(cli, app, world, tmp_path):
    runs = [cli.json("demo", "--no-model", "--home", tmp_path / "sample")["concepts"] for _ in range(2)]
    assert runs[0] == runs[1]
    world.receive("Real.")
    assert cli("demo", "--home", app.home.folder).code == 1
    assert len(app.memory.messages()) == 1


def test_a_folder_with_backups_of_its_own_is_refused(cli, tmp_path):
    kept = tmp_path / "documents" / "backups" / "photos.zip"
    kept.parent.mkdir(parents=True)
    kept.touch()
    assert [cli("demo", "--no-model", "--home", tmp_path / "documents").code for _ in range(2)] == [1, 1]
    assert kept.exists()


def test_the_first_results_come_before_the_download_ends(cli, app, tmp_path, monkeypatch):
    said, events = threading.Event(), []

    def download(name, progress, cancel):
        said.wait(60)
        events.append("download ended")
        raise ModelError("The hub is unreachable.")

    def say(text):
        events.append(text)
        said.set()

    app.set_setting("model", "")
    monkeypatch.setattr("subconscious.models.catalogue.models_folder", lambda: tmp_path / "models")
    monkeypatch.setattr("subconscious.models.install.download.get", download)
    monkeypatch.setattr("subconscious.core.cli.demo.say", say)
    result = cli("demo", "--home", tmp_path / "sample")
    assert "Tomorrow" in events[0] and "Last exchange" in events[0]
    assert "I owe" in events[0] and events[1] == "download ended"
    assert result.code == 0 and "unreachable" in result.err


def test_the_real_reader_finds_the_samples_clash_with_inference_off(tmp_path):
    with closing(App(sample_home(tmp_path / "sample"), Clock(START))) as app:
        assert replay(app.context, app.run, lambda progress: None) == []
        (clash,) = [each for each in app.rumination.threads(0) if each.signal == "clash"]
        assert [each.source for each in clash.evidence] == ["work", "slack"]
        assert clash.title == "The date that Helen Marsh was given can't hold"
        assert app.context.store.state.usage().calls == 0
