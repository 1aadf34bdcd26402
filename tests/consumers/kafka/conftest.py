from contextlib import closing

import pytest

from tests.consumers.kafka.installation import Site


@pytest.fixture
def site(broker, topic, tmp_path):
    with closing(Site(broker, topic, tmp_path)) as site:
        yield site
