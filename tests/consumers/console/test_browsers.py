"""The check of accessibility can fail, Firefox can be driven, and a browser guards the cookie behind TLS."""

import http.client
import shutil
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.certificates import make_certificates

SOUND = '<!doctype html><html lang="en"><title>A page</title><main><h1>A page</h1>{}</main>'


@pytest.mark.parametrize(
    ("planted", "fault"),
    [
        ("<input>", "label: <input>"),
        ('<p style="color: #ccc">faint</p>', "color-contrast"),
        ('<p style="width: 400px">wide</p>', "scrolls sideways"),
    ],
)
def test_a_planted_fault_is_found(browser, assert_accessible, planted, fault):
    with browser.new_page() as page:
        page.set_content(SOUND.format(planted))
        with pytest.raises(AssertionError, match=fault):
            assert_accessible(page)


def test_the_sign_in_page_is_accessible(office, browser, assert_accessible):
    office.server.token("ops", "read")
    with browser.new_page() as page:
        page.goto(office.url)
        page.get_by_label("Token").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_be_visible()
        assert_accessible(page)


def test_firefox_signs_in_goes_back_and_reloads(office, firefox):
    page = firefox("ops", "/actions")
    page.dblclick("nav a[href='/dead-letters']")
    page.wait_for("Dead letters", "h1")
    page.go_back()
    page.reload()
    assert page.path == "/actions" and "Sign out" in page.text("body")


class Forwarding(BaseHTTPRequestHandler):
    """A proxy as the manual describes it: it ends TLS, and sets `X-Forwarded-Proto`."""

    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        behind = http.client.HTTPConnection(self.server.behind, timeout=30)
        behind.request(self.command, self.path, body, dict(self.headers) | {"X-Forwarded-Proto": "https"})
        with behind.getresponse() as answer:
            self.send_response_only(answer.status)
            for name, value in answer.getheaders():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.read())
        behind.close()

    do_GET = do_POST = forward


@pytest.fixture
def https_url(office, tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not on PATH")
    make_certificates(tmp_path)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "server.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Forwarding) as proxy:
        proxy.socket = tls.wrap_socket(proxy.socket, server_side=True, do_handshake_on_connect=False)
        proxy.behind = office.url.removeprefix("http://")
        threading.Thread(target=proxy.serve_forever, args=[0.05], daemon=True).start()
        yield f"https://127.0.0.1:{proxy.server_port}"
        proxy.shutdown()


def test_behind_tls_the_cookie_is_secure_and_out_of_a_script_s_reach(sign_in, https_url):
    page = sign_in("ops", "/actions", base_url=https_url, ignore_https_errors=True)
    assert page.url == f"{https_url}/actions"
    flags = {each["name"]: (each["secure"], each["httpOnly"], each["sameSite"]) for each in page.context.cookies()}
    assert set(flags.values()) == {(True, True, "Lax")} and "rledger" in flags
    assert page.evaluate("document.cookie") == ""

    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Token").wait_for()
    page.goto("/actions")
    expect(page.get_by_label("Token")).to_be_visible()
