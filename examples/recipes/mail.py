"""Hands a mail to an SMTP server once. Its contract is smtp.toml, and docs/recipes.md explains both."""

import os
import smtplib
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate

import rledger

HOST, PORT = os.environ["SMTP_HOST"], int(os.environ["SMTP_PORT"])
USER, PASSWORD = os.environ.get("SMTP_USER"), os.environ.get("SMTP_PASSWORD", "")
TIMEOUT = float(os.environ.get("SMTP_TIMEOUT", "600"))  # Seconds, for each reply.
SENDER = os.environ["MAIL_FROM"]
DOMAIN = SENDER.rpartition("@")[2]

ledger = rledger.Ledger(os.environ["RLEDGER_STORE"], token=os.environ.get("RLEDGER_TOKEN"))


@ledger.workflow("mail")
def mail(action):
    """The input is {"to": [address, …], "subject": text, "text": text}. Returns the Message-ID."""
    return action.step("send", send_mail, action.input, to="smtp", effect="notification", same=True, key_format="uuid")


def send_mail(payload, key):
    message_id = f"<{key}@{DOMAIN}>"
    content = compose(payload, message_id)
    # Not `with smtplib.SMTP()`, which raises if QUIT is refused, although the mail has been accepted by then.
    with closing(connect()) as smtp:
        address(smtp, payload["to"])
        try:
            code, text = smtp.data(content)  # If this breaks off, nobody knows whether the server has the mail.
        except smtplib.SMTPDataError as refused:
            code, text = refused.smtp_code, refused.smtp_error
        with suppress(OSError):
            smtp.quit()
    if 400 <= code < 600:
        raise refusal(code, text)
    if not 200 <= code < 300:
        raise smtplib.SMTPException(f"the reply to the mail could not be read: {text!r}")
    return message_id


def compose(payload, message_id):
    message = EmailMessage(SMTP.clone(cte_type="7bit"))
    try:
        if not isinstance(payload["to"], list) or not payload["to"] or not "".join(payload["to"]).isascii():
            raise ValueError("`to` must be a list of ASCII addresses")
        message["From"], message["To"], message["Subject"] = SENDER, ", ".join(payload["to"]), payload["subject"]
        if len(message["To"].addresses) != len(payload["to"]):  # smtplib would take only the first of "a@x, b@x".
            raise ValueError("each item of `to` must be one address")
        message["Date"], message["Message-ID"] = formatdate(usegmt=True), message_id
        message.set_content(payload["text"])
        return message.as_bytes()
    except Exception as error:  # Whatever is wrong with it, nothing has been sent.
        raise rledger.Failed("invalid", f"the mail cannot be written: {error!r}") from error


def connect():
    try:
        return smtplib.SMTP(HOST, PORT, local_hostname=DOMAIN, timeout=TIMEOUT)
    except OSError as error:
        raise not_sent(error) from error


def address(smtp, recipients):
    """All of them or none. `sendmail` would send to those who are accepted, and a retry would reach them twice."""
    try:
        if USER:
            smtp.starttls(context=ssl.create_default_context())
            smtp.login(USER, PASSWORD)
        smtp.ehlo_or_helo_if_needed()
        code, text = smtp.mail(SENDER)
        if code != 250:
            raise refusal(code, text, SENDER)
        for recipient in recipients:
            code, text = smtp.rcpt(recipient)
            if code not in (250, 251):
                raise refusal(code, text, recipient)
    except OSError as error:  # smtplib's own errors are among these.
        raise not_sent(error) from error


def not_sent(error):
    if isinstance(error, smtplib.SMTPResponseException):
        return refusal(error.smtp_code, error.smtp_error)
    needs_a_person = isinstance(error, ssl.SSLCertVerificationError | smtplib.SMTPNotSupportedError)
    return rledger.Failed("permission" if needs_a_person else "not_sent", repr(error))


def refusal(code, text, about="the server"):
    """The code is not given as the `status`, which is for HTTP: in SMTP it is 4xx that is worth another try."""
    cause = "permission" if code in (530, 534, 535, 538) else "invalid" if code >= 500 else "server_error"
    return rledger.Failed(cause, f"{about}: {code} {text!r}", effect="none")
