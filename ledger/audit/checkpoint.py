"""A checkpoint: how many records there were, and a digest of their hashes, as text to keep outside the store."""

from msgspec import Struct

FORMAT = 1


class Checkpoint(Struct, frozen=True):
    count: int
    digest: str
    format: int = FORMAT

    def __str__(self) -> str:
        return f"rledger-checkpoint {self.format}\ncount {self.count}\ndigest {self.digest}"
