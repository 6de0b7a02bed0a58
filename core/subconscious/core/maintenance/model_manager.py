"""Lists, downloads, selects and checks the language model. Front ends call it through `App.models`."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

from subconscious.core.base.errors import UserError
from subconscious.core.base.logs import log
from subconscious.core.domain.reports.model_check import ModelCheck
from subconscious.core.domain.reports.status import ModelChoice
from subconscious.core.inference.calibration import shipped
from subconscious.core.inference.gateway import ModelResting, model_name
from subconscious.core.maintenance.model_check import measure
from subconscious.core.runtime.context import Context
from subconscious.core.store.privacy import RemoteQuestion
from subconscious.core.text.words import counted
from subconscious.models import catalogue
from subconscious.models.install import setup_state
from subconscious.models.language import Answer, ModelError, Question
from subconscious.models.progress import Progress, Reporter

# A laptop often starts before its network does.
RETRY_SECONDS = 3600
# The pause after a failed download, which doubles up to `RETRY_SECONDS`.
FIRST_RETRY_SECONDS = 30
# The name by which `check` knows the server in the settings.
ENDPOINT = "endpoint"
_UNFINISHED = "unfinished_download"


class ModelManager:
    def __init__(self, context: Context) -> None:
        self._context = context

    def all(self) -> list[ModelChoice]:
        current, best = model_name(self._context.settings), catalogue.preferred()[:1]
        return [
            ModelChoice(entry, catalogue.installed_path(name), name == current, entry in best, name in shipped())
            for name, entry in catalogue.CATALOGUE.items()
        ]

    def get(
        self,
        name: str | None,
        progress: Callable[[Progress], None],
        cancel: threading.Event | None = None,
        *,
        patient: bool = False,
    ) -> ModelChoice:
        """Blocks. With no name: the chosen model, else the best that fits and that the hub serves.

        While the hub can't be reached, a `patient` call keeps trying. Any other fails, and leaves the download
        to `finish_download`. The re-ranker comes with the model, but a failure to fetch that is only reported.
        """
        published = setup_state.download_progress()

        def report(step: Progress) -> None:
            published.write(step)
            progress(step)

        with published.claimed():
            return self._get(name, report, cancel, patient)

    def _get(
        self, name: str | None, progress: Callable[[Progress], None], cancel: threading.Event | None, patient: bool
    ) -> ModelChoice:
        from subconscious.models.install.download import Unreachable, get, get_reranker

        state, chosen, pause = self._context.store.state, self._context.settings.model, FIRST_RETRY_SECONDS
        name = name or (chosen if chosen in catalogue.CATALOGUE else None)
        reporter = Reporter(progress, cancel or threading.Event())
        while True:
            try:
                entry = get(name, progress, cancel)
                break
            except Unreachable as error:
                if not patient:
                    state.set(_UNFINISHED, {"name": name})
                    raise Unreachable(f"{error} While the app is running, it keeps trying by itself.") from None
                reporter.report(f"The model hub can't be reached. Trying again in {_duration(pause)}.")
            reporter.pause(pause)
            pause = min(2 * pause, RETRY_SECONDS)
        if state.get(_UNFINISHED):
            state.set(_UNFINISHED, None)
        self._context.inference.try_again()
        try:
            get_reranker(progress, cancel)
        except ModelError as error:
            log.warning("The re-ranker was not installed. %s", error)
            progress(Progress(f"Search will go without its re-ranker for now. {error}", 0, 0))
        return next(choice for choice in self.all() if choice.entry.name == entry.name)

    def finish_download(self, stop: threading.Event) -> None:
        """Take over any download that a command had to give up. `App.serve` runs it on a thread."""
        while not stop.wait(FIRST_RETRY_SECONDS):
            try:
                state, settings = self._context.store.state, self._context.settings
                if (unfinished := state.get(_UNFINISHED)) and settings.enabled and settings.inference:
                    self._finish(unfinished["name"], stop)
            except UserError as error:
                log.warning("The model's download waits. %s", error)

    def _finish(self, name: str | None, stop: threading.Event) -> None:
        try:
            self.get(name, lambda _: None, stop, patient=True)
        except ModelError as error:
            if not stop.is_set():
                log.warning("The model's download was given up. %s", error)
                self._context.store.state.set(_UNFINISHED, None)

    def add_reranker(self, stop: threading.Event) -> None:
        """Fetch or repair the re-ranker for a user who fetched a language model. `App.serve` runs it on a thread.

        Someone who uses only a GGUF of their own has never asked the hub for anything, so neither does this.
        """
        while not stop.is_set():
            try:
                settings = self._context.settings
                name = model_name(settings) if settings.enabled and settings.inference else None
                if name and name in catalogue.CATALOGUE and catalogue.installed_path(name):
                    from subconscious.models.install.download import get_reranker

                    get_reranker(lambda _: None, stop)
                return
            except (ModelError, UserError) as error:
                log.warning("The re-ranker was not installed. %s", error)
            stop.wait(RETRY_SECONDS)

    def use(self, name_or_path: str) -> str:
        """Returns the name or the absolute path that was stored."""
        chosen = _name_or_path(name_or_path)
        self._context.settings_file.set("model", chosen)
        self._context.inference.try_again()
        return chosen

    def check(
        self,
        name: str | None,
        progress: Callable[[Progress], None],
        cancel: threading.Event | None = None,
        *,
        full: bool = False,
    ) -> ModelCheck:
        """Measure a model, by default the local one, and set its thresholds. Blocks, outside the budget."""
        context, settings, started = self._context, self._context.settings, time.monotonic()
        if not settings.inference:
            raise UserError("Inference is off.", "Turn it on with `subconscious config set inference true`.")
        if name == ENDPOINT or (
            name and settings.deep_endpoint and name in (settings.deep_endpoint, settings.deep_model)
        ):
            self._require_endpoint()
            name, (model, calibration) = (
                f"{settings.deep_model} at {settings.deep_endpoint}",
                context.inference.endpoint(),
            )
        else:
            name = _name_or_path(name) if name else model_name(settings) or ""
            try:
                model, calibration = context.inference.gguf(name)
            except ModelResting as error:
                raise UserError(str(error)) from None

        def ask(question: Question) -> Answer:
            if model.remote:
                sent = f"{question.instructions}\n\n{question.text}"
                context.store.privacy.add_question(RemoteQuestion(context.now(), settings.deep_endpoint, sent))
            return model.ask(question)

        skills = measure(ask, Reporter(progress, cancel or threading.Event()), f"Checking {name}", full=full)
        calibration.save(skills)
        in_force = {topic: calibration.skill(topic) for topic in skills}
        return ModelCheck(name, skills, in_force, calibration.connections, time.monotonic() - started)

    def error(self) -> str | None:
        """What is wrong with the models in use, found without loading them."""
        return self._context.inference.error() or self.llama_fault()

    def llama_fault(self) -> str | None:
        """Why llama.cpp is missing and what to do, unless it is there or being compiled."""
        return setup_state.llama_fault()

    def setup(self) -> dict[str, Progress]:
        """`Status.setup` alone, which is cheap enough to poll."""
        return setup_state.underway()

    def set_endpoint_key(self, key: str) -> None:
        """Store the endpoint's key, or delete it if `key` is empty."""
        self._require_endpoint()
        self._context.endpoint_key().set(key)

    def _require_endpoint(self) -> None:
        if not self._context.settings.deep_endpoint:
            raise UserError("No endpoint is set.", "Set deep_endpoint first.")


def _name_or_path(given: str) -> str:
    """Returns a name in the catalogue, or the absolute path of a GGUF file."""
    if (name := given.strip().lower()) in catalogue.CATALOGUE:
        return name
    path = Path(given).expanduser().resolve()
    if not path.is_file():
        names = ", ".join(catalogue.CATALOGUE)
        raise UserError(f"{given!r} is no model and no file.", f"Name a GGUF file, or one of {names}.")
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise UserError(f"{path} is not a GGUF file.", "Name a model in the GGUF format.")
    return str(path)


def _duration(seconds: int) -> str:
    return counted(seconds // 60, "minute") if seconds >= 60 else counted(seconds, "second")
