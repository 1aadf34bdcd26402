"""Events from files to the events topic, keyed by action."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from consumers.files.read import batches
from consumers.kafka.client.sending import Message, Sender
from consumers.kafka.messages import PROBLEM
from ledger import intake
from ledger.errors import LedgerError
from ledger.intake import DeadLetter, Delivery


class Published(Struct):
    published: int = 0
    dead_letters: int = 0
    """Those of them that cannot be read."""


def publish(sender: Sender, deliveries: Iterable[Delivery], complain: Callable[[str], None]) -> Published:
    """What cannot be read is sent too. It may be evidence, and the ledger must see it to halt its action."""
    counts = Published()

    def message(delivery: Delivery) -> Message:
        content = intake.read(delivery)
        if not isinstance(content, DeadLetter):
            return content.subject, delivery.body, []
        counts.dead_letters += 1
        complain(problem := f"{delivery.origin}: {content.letter.error}")
        return content.letter.subject, content.kept, [(PROBLEM, problem.encode(errors="backslashreplace"))]

    for batch in batches(deliveries):
        try:
            sender.send(map(message, batch))
            sender.confirm()
        except LedgerError as error:
            raise LedgerError(
                f"{error}. Events from {batch[0].origin} on may be missing; publishing all of them again is safe"
            ) from error
        counts.published += len(batch)
    return counts
