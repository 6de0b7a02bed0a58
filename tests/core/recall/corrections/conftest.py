import pytest


@pytest.fixture(autouse=True)
def no_model(app):
    app.set_setting("inference", False)


@pytest.fixture
def fix(app):
    return app.corrections


@pytest.fixture
def ask(world):
    """Receives a message and returns its item."""

    def ask(text, **fields):
        message = world.receive(text, **fields)
        world.index()
        world.advance(minutes=5)
        return world.items(message=message.id)[0]

    return ask


@pytest.fixture
def reread(app, world):
    """Reads everything again, as a newer reader does."""

    def reread():
        app.context.store.state.set("reader", None)
        world.index()

    return reread


@pytest.fixture
def wreck(app):
    """Destroys the database, which is then restored from its backup."""

    def wreck():
        app.context.store.db.close()
        app.home.database.write_bytes(b"garbage " * 1000)
        assert "were kept" in app.status().problems["restored"]

    return wreck
