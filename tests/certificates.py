"""Throwaway TLS certificates, made for each test run so that no private key is kept in the repository."""

import subprocess
from pathlib import Path

# Python 3.13 verifies strictly: it refuses a chain without these key usages and identifiers.
OPENSSL_CONFIG = """
[req]
distinguished_name = name
[name]

[ca]
basicConstraints = critical, CA:TRUE
keyUsage = critical, keyCertSign
subjectKeyIdentifier = hash

[server]
subjectAltName = IP:127.0.0.1, DNS:localhost
extendedKeyUsage = serverAuth
authorityKeyIdentifier = keyid

[client]
extendedKeyUsage = clientAuth
authorityKeyIdentifier = keyid
"""


def make_certificates(folder: Path) -> None:
    """Write NAME.crt and NAME.key for `ca`, `server` and `client`, and server.pem, which holds key and certificate."""

    def openssl(arguments: str) -> None:
        subprocess.run(["openssl", *arguments.split()], cwd=folder, check=True, capture_output=True, timeout=60)

    (folder / "openssl.cnf").write_text(OPENSSL_CONFIG)
    request = "req -config openssl.cnf -newkey rsa:2048 -nodes -sha256"
    openssl(f"{request} -x509 -days 7 -extensions ca -subj /CN=test-ca -keyout ca.key -out ca.crt")
    for serial, name in enumerate(["server", "client"], start=1):
        openssl(f"{request} -subj /CN=test-{name} -keyout {name}.key -out {name}.csr")
        openssl(
            f"x509 -req -in {name}.csr -CA ca.crt -CAkey ca.key -set_serial {serial} -days 7 -sha256"
            f" -extfile openssl.cnf -extensions {name} -out {name}.crt"
        )
    (folder / "server.pem").write_text((folder / "server.key").read_text() + (folder / "server.crt").read_text())
