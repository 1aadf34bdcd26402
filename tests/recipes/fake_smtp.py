"""A real SMTP server on loopback, which keeps the mails that it has taken."""

import asyncio
import socket
from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller


class Mailbox:
    """`faults` gives a command, or a recipient, the replies for its next uses. `DROP` closes the connection instead.

    After the mail's content, `TAKE` before a reply means that the server keeps the mail whatever it then says.
    """

    def __init__(self):
        self.faults, self.mails = {}, []

    def delivered(self):
        return [recipient for recipients, _ in self.mails for recipient in recipients]

    def fault(self, name):
        return self.faults[name].pop(0) if self.faults.get(name) else None

    async def reply(self, server, reply):
        if reply == "DROP":
            server.transport.abort()
        if reply == "HANG":
            await asyncio.Event().wait()  # It is cancelled when the client leaves.
        return reply

    async def handle_MAIL(self, server, session, envelope, address, options):
        if fault := self.fault("MAIL"):
            return await self.reply(server, fault)
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if fault := self.fault(address):
            return await self.reply(server, fault)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        reply = self.fault("DATA") or "TAKE 250 OK"
        if reply.startswith("TAKE "):
            self.mails.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        return await self.reply(server, reply.removeprefix("TAKE "))

    async def handle_QUIT(self, server, session, envelope):
        return await self.reply(server, self.fault("QUIT") or "221 Bye")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(mailbox, port, **options):
    controller = Controller(mailbox, "127.0.0.1", port, server_hostname="mail.test", ready_timeout=60, **options)
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()
