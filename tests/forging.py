"""Records as a forger would make them: with hashes that fit."""

from msgspec.structs import replace

from ledger import records


def sealed(previous, header, body):
    record = records.unsealed(replace(header), body)
    records.seal(record, header.seq, previous)
    return record
