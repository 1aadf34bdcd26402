"""What programs rely on stays as it is."""

import click
import pytest

from tests.docs.generated import contexts
from tests.released import printed
from tests.released.listing import PARTS, pinned


def compare(name, facts):
    found, promised = set(facts), pinned(name)
    assert sorted(promised - found) == [], "this was released, so it may not be removed, renamed or changed"
    assert sorted(found - promised) == [], "if this is meant to be public for ever, run `make docs`"


@pytest.mark.parametrize("name", PARTS)
def test_the_surface_is_as_listed(name, tmp_path):
    compare(name, PARTS[name](tmp_path))


def test_what_goes_by_kafka_is_as_listed(tmp_path, broker, topic):
    compare("kafka", printed.over_kafka(tmp_path, broker, topic))


def test_every_command_that_prints_json_has_its_fields_listed():
    printing = {
        each.command_path.removeprefix("rledger ")
        for each in contexts()
        if any(isinstance(option, click.Option) and "--json" in option.opts for option in each.command.params)
    }
    listed = {line.partition(":")[0] for line in pinned("output") | pinned("kafka")}
    assert printing - listed == {"schema"}  # It prints the lists `events` and `contract`, in another form.


def test_a_removal_and_an_addition_each_fail():
    with pytest.raises(AssertionError, match="may not be removed"):
        compare("views", sorted(pinned("views"))[1:])
    with pytest.raises(AssertionError, match="make docs"):
        compare("views", {*pinned("views"), "rledger_queue 15 extra"})
