"""The SMTP recipe, against aiosmtpd and under the recipe's own contract."""

import shutil
import socket
import ssl

import pytest
from aiosmtpd.smtp import AuthResult

from tests.certificates import make_certificates
from tests.recipes.fake_smtp import Mailbox, free_port, serving

ANN, BOB = "ann@customer.test", "bob@customer.test"
MAIL = {"to": [ANN, BOB], "subject": "Your refund", "text": "12 € are on their way.\n.\nGoodbye\n"}


@pytest.fixture
def port(monkeypatch):
    port = free_port()
    for name, value in {"SMTP_HOST": "127.0.0.1", "SMTP_PORT": str(port), "MAIL_FROM": "shop@shop.test"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("SMTP_USER", raising=False)
    return port


@pytest.fixture
def mailbox(port):
    with serving(Mailbox(), port) as mailbox:
        yield mailbox


@pytest.fixture
def start(load, port):
    return lambda mistake=None, **changed: load("mail.py", "smtp.toml", "mail", MAIL | changed, mistake)


@pytest.mark.parametrize("goodbye", ["221 Bye", "421 Closing", "DROP"])
def test_a_mail_is_sent_once_with_its_key_as_its_message_id(start, mailbox, goodbye):
    recipe, mailbox.faults = start(), {"QUIT": [goodbye]}
    results = [recipe.run(), recipe.run()]
    ((recipients, message),) = mailbox.mails
    assert results == [message["Message-ID"]] * 2 == [f"<{recipe.world.show().steps[0].key}@shop.test>"] * 2
    assert (recipients, message.get_content().splitlines()) == ([ANN, BOB], MAIL["text"].splitlines())


@pytest.mark.parametrize(
    ("where", "reply"),
    [("MAIL", "421 Busy"), ("MAIL", "DROP"), (BOB, "450 Greylisted"), (BOB, "DROP"), ("DATA", "451 Try later")],
)
def test_a_passing_refusal_is_proof_and_is_tried_again_after_half_an_hour(start, mailbox, where, reply):
    recipe, mailbox.faults = start(), {where: [reply]}
    assert (recipe.run().retry_in >= 1800, mailbox.delivered()) == (True, [])
    assert (recipe.go_on(), recipe.outcomes()) == ("confirmed", ["no_effect", "succeeded"])
    assert mailbox.delivered() == [ANN, BOB]


def test_a_server_that_is_down_is_tried_again(start, port):
    recipe = start()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", port))
        assert recipe.run().verdict.reason == "backoff"
    with serving(Mailbox(), port) as mailbox:
        assert (recipe.go_on(), mailbox.delivered()) == ("confirmed", [ANN, BOB])


@pytest.mark.parametrize(
    ("where", "reply", "reason"),
    [
        ("MAIL", "530 Log in first", "permission_denied"),
        (BOB, "550 No such user", "rejected_input"),
        ("DATA", "554 Spam", "rejected_input"),
    ],
)
def test_a_final_refusal_is_proof_and_goes_to_a_person(start, mailbox, where, reply, reason):
    recipe, mailbox.faults = start(), {where: [reply]}
    assert (recipe.go_on(), recipe.outcomes(), mailbox.delivered()) == (reason, ["no_effect"], [])


@pytest.mark.parametrize("changed", [{"to": ANN}, {"to": []}, {"to": ["zoë@customer.test"]}, {"subject": "a\nb"}])
def test_a_mail_that_cannot_be_written_is_not_in_doubt(start, mailbox, changed):
    assert (start(**changed).go_on(), mailbox.delivered()) == ("rejected_input", [])


def test_once_a_refused_recipient_is_amended_the_others_get_one_mail(start, mailbox):
    recipe, mailbox.faults = start(), {BOB: ["550 No such user"]}
    recipe.go_on()
    assert f"{BOB}: 550" in recipe.show()
    recipe.paste("amend", "--set", f'to:=["{ANN}", "rob@customer.test"]')
    assert (recipe.go_on(), mailbox.delivered()) == ("confirmed", [ANN, "rob@customer.test"])


def test_going_on_past_a_refused_recipient_would_lose_a_mail_unnoticed(start, mailbox):
    recipe, mailbox.faults = start(("code not in (250, 251)", "False")), {BOB: ["450 Greylisted"]}
    assert (recipe.go_on(), mailbox.delivered()) == ("confirmed", [ANN])


@pytest.mark.parametrize("reply", ["TAKE DROP", "TAKE HANG", "TAKE what?", "DROP"])
def test_a_lost_reply_to_the_content_goes_to_a_person(start, mailbox, monkeypatch, reply):
    monkeypatch.setenv("SMTP_TIMEOUT", "2" if "HANG" in reply else "60")
    recipe, mailbox.faults = start(), {"DATA": [reply]}
    assert recipe.go_on() == "cannot_verify"
    recipe.world.sleep(86400)
    assert (recipe.go_on(), recipe.outcomes()) == ("cannot_verify", ["in_doubt"])
    recipe.paste("confirm_done" if mailbox.mails else "confirm_absent")
    assert (recipe.go_on(), mailbox.delivered()) == ("confirmed", [ANN, BOB])


def test_trusting_the_message_id_as_a_key_would_send_twice(start, mailbox):
    recipe, mailbox.faults = start(('"0s"', '"1d"\nresend_unknown = true')), {"DATA": ["TAKE DROP"]}
    assert (recipe.go_on(), mailbox.delivered()) == ("confirmed", [ANN, BOB] * 2)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
@pytest.mark.parametrize(
    ("password", "trusted", "reason"),
    [("right", "ca.crt", "confirmed"), ("wrong", "ca.crt", "permission_denied"), ("right", "", "permission_denied")],
)
def test_it_logs_in_only_over_tls_that_it_trusts(start, port, tmp_path, monkeypatch, password, trusted, reason):
    def check(server, session, envelope, mechanism, login):
        return AuthResult(success=login.password == b"right", handled=False)

    make_certificates(tmp_path)
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(tmp_path / "server.pem")
    for name, value in {"SMTP_USER": "shop", "SMTP_PASSWORD": password, "SSL_CERT_FILE": tmp_path / trusted}.items():
        monkeypatch.setenv(name, str(value))
    with serving(Mailbox(), port, tls_context=context, authenticator=check, auth_required=True) as mailbox:
        assert (start().go_on(), len(mailbox.mails)) == (reason, reason == "confirmed")


def test_two_addresses_in_one_item_are_not_sent_to_the_first_alone(start, mailbox):
    assert (start(to=[f"{ANN}, {BOB}"]).go_on(), mailbox.delivered()) == ("rejected_input", [])
