"""The database, and the only SQL in the project."""

from subconscious.core.home import Home
from subconscious.core.store.concepts import ConceptStore
from subconscious.core.store.database import Database
from subconscious.core.store.jobs import JobStore
from subconscious.core.store.messages import MessageStore
from subconscious.core.store.migrate import migrate
from subconscious.core.store.people import PeopleStore
from subconscious.core.store.privacy import PrivacyStore
from subconscious.core.store.search import SearchIndex
from subconscious.core.store.sources import SourceStore
from subconscious.core.store.state import StateStore


class Store:
    """The tables that every job shares. A job's own tables have a class of their own over `db`."""

    def __init__(self, home: Home) -> None:
        self.db = Database(home.database)
        migrate(self.db, home.backups)
        self.state = StateStore(self.db)
        self.jobs = JobStore(self.db)
        self.sources = SourceStore(self.db)
        self.messages = MessageStore(self.db, self.state)
        self.concepts = ConceptStore(self.db)
        self.people = PeopleStore(self.db, self.state)
        self.privacy = PrivacyStore(self.db)
        self.search = SearchIndex(self.db, self.messages, self.concepts)
