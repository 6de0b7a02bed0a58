import pytest

from tests.support.days import Days


@pytest.fixture
def days(app, world):
    """From a Tuesday morning, with inference off."""
    app.set_setting("inference", False)
    return Days(world)
