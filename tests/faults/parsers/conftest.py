import pytest
from hypothesis import settings

FULL_EXAMPLES = 450


def pytest_configure(config):
    if config.getoption("--full", default=False):
        settings.register_profile("full", settings.get_profile("seeded"), max_examples=FULL_EXAMPLES)
        settings.load_profile("full")


@pytest.fixture(autouse=True)
def counted(count):
    count("parsers: properties tried")
