"""A PostgreSQL password that is cheap to check. The tests open thousands of connections."""

import hashlib
import hmac
import os
from base64 import b64encode


def quick_verifier(password: str) -> str:
    """What PostgreSQL stores for a SCRAM password, but hashed once. Its own would be hashed 4,096 times."""
    salt = os.urandom(16)
    salted = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, 1)
    stored_key = hashlib.sha256(hmac.digest(salted, b"Client Key", "sha256")).digest()
    server_key = hmac.digest(salted, b"Server Key", "sha256")
    return "SCRAM-SHA-256$1:{}${}:{}".format(*(b64encode(each).decode() for each in (salt, stored_key, server_key)))
