"""Builds the status and runs the doctor's slower checks for `App`. Tasks also ask it for current problems."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta

from subconscious.core.base.errors import DamagedError, DiskFullError, UserError
from subconscious.core.base.logs import explain
from subconscious.core.domain.job import Run
from subconscious.core.domain.reports.status import NO_RERANKER, Check, Status
from subconscious.core.domain.search import Filter
from subconscious.core.inference.gateway import find_model, model_name
from subconscious.core.maintenance.backups import Backups
from subconscious.core.maintenance.restore import NO_BACKUP, last_restore
from subconscious.core.maintenance.source_manager import SourceManager
from subconscious.core.runtime.clock_watch import ClockWatch
from subconscious.core.runtime.context import Context
from subconscious.core.store.db.backup_files import BackupFiles
from subconscious.models import catalogue
from subconscious.models.install import setup_state

LOW_DISK_BYTES = 500 * 1024 * 1024
# For this long, a restore is listed among the problems.
RESTORE_SHOWN = timedelta(days=1)


def source_problems(context: Context) -> dict[str, str]:
    return {
        f"source:{source.id}": f"{source.name}: {source.error}"
        for source in context.store.sources.all()
        if source.error and source.live and not source.paused
    }


def machine_problems(context: Context) -> dict[str, str]:
    """Return problems with the model, disk and indexing, without loading a model or reading a whole file."""
    problems = {}
    if context.settings.inference and (error := context.inference.error()):
        problems["model"] = error
    if fault := context.inference.llama_fault():
        problems["llama.cpp"] = fault
    if low := _low_disk(context):
        problems["disk"] = low
    if lack := Backups(context).disk_space_warning():
        problems["backup"] = lack
    if failed := context.store.messages.failed():
        problems["unreadable"] = next(iter(failed.values())) + (f" ({len(failed) - 1} more.)" * (len(failed) > 1))
    if doubt := ClockWatch(context.store.db).doubt():
        problems["clock"] = doubt
    if error := context.store.state.get("spotter_failure"):
        problems["spotter"] = f"Messages can't be indexed. {error}"
    return problems


def _low_disk(context: Context) -> str | None:
    if shutil.disk_usage(context.home.folder).free >= LOW_DISK_BYTES:
        return None
    return f"The disk that holds {context.home.folder} is nearly full. Free some space."


def damage_remedy(context: Context) -> str:
    return "It will be restored from a backup." if BackupFiles(context.home.backups).restorable() else NO_BACKUP


def database_problems(context: Context) -> dict[str, str]:
    problems, restore = {}, last_restore(context.store.state)
    if context.store.db.suspicion.exists():
        problems["database"] = f"The database is damaged. {damage_remedy(context)}"
    if context.store.db.no_room.exists():
        problems["no room"] = f"Nothing can be saved. {DiskFullError()}"
    if restore and abs(context.now() - restore.at) < RESTORE_SHOWN:
        problems["restored"] = restore.note
    return problems


def status(context: Context, running: bool) -> Status:
    store, name = context.store, model_name(context.settings)
    return Status(
        enabled=context.settings.enabled,
        running=running,
        messages=store.messages.count(Filter()),
        concepts=store.concepts.count(Filter()),
        unread=store.messages.count_unread(),
        unphrased=store.concepts.count_unphrased(),
        sources=SourceManager(context).all(),
        model=name,
        model_installed=find_model(context.settings.model) is not None,
        model_resting=_why_resting(context) if name else "No language model is installed yet.",
        model_distrust=context.inference.distrust(),
        reranker_installed=context.inference.worker.can_rerank,
        setup=setup_state.underway(),
        usage=store.state.usage(),
        usage_today=store.state.usage(context.now().date()),
        jobs=store.jobs.all(),
        last_backup=Backups(context).latest(),
        problems=database_problems(context) | source_problems(context) | machine_problems(context),
    )


def _why_resting(context: Context) -> str | None:
    if context.inference.llama_fault():
        return "It can't run without llama.cpp."
    return context.inference.why_resting(Run()) or setup_state.why_no_llama()


def doctor(context: Context, repair: Callable[[], bool]) -> Iterator[Check]:
    """Slow: it reads the whole database and model, and reaches each source. Damage is repaired at once."""
    yield _checked("settings", _check_settings, context)
    yield _checked("database", _check_database, context, repair)
    yield _checked("backup", _check_backup, context)
    yield _checked("disk", _check_disk, context)
    yield _checked("spotter", _check_reader, context)
    yield _checked("language model", _check_model, context)
    yield _checked("re-ranker", _check_reranker, context)
    sources = SourceManager(context)
    # The database check above has already reported any damage.
    with suppress(DamagedError):
        for source in sources.all():
            if source.live and not source.paused:
                yield _checked(f"source {source.name}", _check_source, sources, source.name)


def _checked(name: str, check: Callable[..., str], *arguments: object) -> Check:
    try:
        return Check(name, True, check(*arguments))
    except Exception as error:
        return Check(name, False, explain(error))


def _check_settings(context: Context) -> str:
    if context.settings.me:
        return str(context.home.settings)
    return "Nothing says who you are yet: `subconscious config set me 'Your Name, you@example.org'`."


def _check_database(context: Context, repair: Callable[[], bool]) -> str:
    if context.store.db.check():
        repair()
    if restore := last_restore(context.store.state):
        return f"{context.home.database}. On {restore.at.astimezone(context.settings.zone):%Y-%m-%d}: {restore.note}"
    return str(context.home.database)


def _check_backup(context: Context) -> str:
    backups = Backups(context)
    if lack := backups.disk_space_warning():
        raise UserError(lack)
    if latest := backups.latest():
        return f"The last was made at {latest.astimezone(context.settings.zone):%Y-%m-%d %H:%M}."
    return "None yet. The first run makes one."


def _check_disk(context: Context) -> str:
    if problem := _low_disk(context):
        raise UserError(problem)
    return f"{shutil.disk_usage(context.home.folder).free / 1e9:.1f} GB free"


def _check_reader(context: Context) -> str:
    context.inference.try_reader()
    return "It runs."


def _check_model(context: Context) -> str:
    from subconscious.models.install.download import verify

    if not context.settings.inference:
        return "Inference is off."
    name = model_name(context.settings)
    if name and name in catalogue.CATALOGUE and catalogue.installed_path(name):
        verify(name)
    if error := context.inference.llama_fault() or context.inference.error():
        raise UserError(error)
    if underway := setup_state.underway():
        return " ".join(f"{progress.text.rstrip('.')}." for progress in underway.values())
    if distrust := context.inference.distrust():
        return distrust
    return name or "None yet, so bodies stay quotes. `subconscious model get` fetches one."


def _check_reranker(context: Context) -> str:
    if not context.inference.worker.can_rerank:
        return NO_RERANKER
    context.inference.worker.rerank("Does it run?", ["It runs."])
    return "It runs."


def _check_source(sources: SourceManager, name: str) -> str:
    sources.test(name)
    return "It answers."
