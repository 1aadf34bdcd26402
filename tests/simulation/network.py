"""Runs the guard's own scripts against the real ledger, over a network that loses, repeats and delays."""

from collections import Counter
from decimal import Decimal

import msgspec
from msgspec.structs import replace

import rledger
from consumers.worker_turn import Turn, deliveries_of, turn_writer
from ledger.rules.events.values import to_json
from rledger._script import Pause, Send, expired

CRASH, MISHAP, LONG_CALL = 0.015, 0.02, 0.04
_read_turn = msgspec.json.Decoder(Turn, float_hook=Decimal).decode


class Network:
    def __init__(self, ledger, clock, chance, destinations, promises):
        self.ledger, self.clock, self.chance, self.destinations = ledger, clock, chance, destinations
        self.promises, self.mishaps = promises, Counter()
        self.cut_off = set()  # The steps with a call that outlived its permit, and ended before it could say so.
        self._arrived, self._back_at, self._beating = [], {}, set()

    def is_away(self, action):
        """An outage befalls one action at a time, so that many fit into a run. None of its workers gets through."""
        return self.clock.seconds < self._back_at.get(action, 0)

    def resume(self, worker, value=None):
        """A worker may die on either side of each thing that it does. It then says nothing more."""
        if self._befalls("crash", CRASH):
            return
        try:
            wanted = worker.throw(value) if isinstance(value, Exception) else worker.send(value)
        except (StopIteration, rledger.Halted, rledger.Unavailable):
            return
        if self._befalls("crash", CRASH):
            return
        if isinstance(wanted, Send):
            self._send(worker, _read_turn(wanted.body))
        elif isinstance(wanted, Pause):
            self.clock.after(max(wanted.seconds, 2), self.resume, worker)
        else:
            # A worker may freeze between hearing an answer and acting on it.
            self.clock.after(self.chance.randint(1, 90) * self._befalls("freeze", MISHAP), self._run, worker, wanted)

    def commit(self):
        """All that reached the ledger in this second, in one transaction and in any order."""
        arrived, self._arrived = self._arrived, []
        self.chance.shuffle(arrived)
        work = [turn_writer(turn, deliveries_of(turn, via="guard", principal="")) for _, turn in arrived]
        replies = self.ledger.write(lambda batch: [each(batch) for each in work]) if work else []
        for (worker, turn), reply in zip(arrived, replies, strict=True):
            self.promises.answered(turn, reply)
            if worker in self._beating:
                self.clock.after(0, self._beat, worker, to_json(reply))
            elif worker is not None and worker.gi_frame:
                lost = self._befalls("reply lost", MISHAP)
                self.clock.after(1, self.resume, worker, rledger.Unavailable() if lost else to_json(reply))

    def _send(self, worker, turn):
        if self.is_away(turn.action):
            self.clock.after(1, self.resume, worker, rledger.Unavailable())
            return
        if self._befalls("repeated", MISHAP):
            self.clock.after(self.chance.randint(1, 200), self._arrive, None, turn)
        if self._befalls("delayed", MISHAP):
            # Dated when they were sent, as on Kafka, so that they arrive as late facts.
            dated = [replace(said, time=said.time or self.clock.now()) for said in turn.events]
            self.clock.after(self.chance.randint(1, 200), self._arrive, None, replace(turn, events=dated))
        elif self._befalls("request lost", MISHAP):
            self.clock.after(1, self.resume, worker, rledger.Unavailable())
        else:
            self._arrive(worker, turn)

    def _arrive(self, worker, turn):
        if not self.is_away(turn.action):
            self._arrived.append((worker, turn))

    def _run(self, worker, wanted):
        where, destination = wanted.function(wanted.payload, wanted.key)
        if wanted.permit is None:
            answer = self.destinations.look_up(where, destination, wanted.key)
            self.clock.after(self.chance.randint(0, 5), self.resume, worker, answer)
        elif wanted.permit.left() <= 0:
            self.resume(worker, expired())
        elif wanted.permit.renewable and self._befalls("outage during a call", LONG_CALL):
            self.promises.called(where, wanted.payload)
            self._begin_long_call(worker, wanted, where, destination)
        else:
            self.promises.called(where, wanted.payload)
            took, answer = self.destinations.call(where, destination, wanted.key, wanted.permit.left())
            self.clock.after(took, self.resume, worker, answer)

    def _begin_long_call(self, worker, wanted, where, destination):
        """It lasts for many leases on the guard's own heartbeats, and has its effect at the very end."""
        beats = wanted.permit.heartbeats()
        self._beating.add(beats)
        self._beat(beats)
        self._back_at[wanted.permit.action] = back_at = self.clock.seconds + self.chance.randint(1, 150)

        def end():
            self._beating.remove(beats)
            beats.close()
            if wanted.permit.left() <= 0 and self.clock.seconds <= back_at + 2:
                self.cut_off.add(where)
            self.resume(worker, self.destinations.call(where, destination, wanted.key, 0)[1])

        self.clock.after(self.chance.randint(1, 300), end)

    def _beat(self, beats, value=None):
        if beats not in self._beating:
            return
        wanted = beats.throw(value) if isinstance(value, Exception) else beats.send(value)
        if isinstance(wanted, Pause):
            self.clock.after(max(wanted.seconds, 1), self._beat, beats)
        elif self.is_away((turn := _read_turn(wanted.body)).action):
            self._beat(beats, rledger.Unavailable())
        else:
            self._arrive(beats, turn)

    def _befalls(self, mishap, likelihood):
        befalls = self.chance.random() < likelihood
        self.mishaps[mishap] += befalls
        return befalls
