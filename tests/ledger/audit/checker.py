"""Checks an export by docs/audit.md alone, and prints its checkpoint. It imports nothing of the ledger."""

import base64
import json
import sys
from hashlib import sha256

total, count, chains, bodiless = sha256(), 0, {}, set()
for count, text in enumerate(sys.stdin.buffer, 1):
    line = json.loads(text)
    header, digest = json.loads(line["header"]), bytes.fromhex(line["digest"])
    assert all(line[name] == header[name] for name in ("seq", "action", "n", "source", "id", "type", "time", "ruling"))
    n, previous = chains.get(line["action"], (0, bytes(32)))
    assert (line["format"], line["seq"], line["n"]) == (header.get("format", 1), count, n + 1)
    if "body" in line or "body_base64" in line:
        body = line["body"].encode() if "body" in line else base64.b64decode(line["body_base64"])
        salt = bytes.fromhex(line["salt"])
        assert len(salt) == 16 and sha256(salt + body).digest() == digest
        if line["type"] == "$action.erased":
            bodiless.discard(line["action"])
    else:
        bodiless.add(line["action"])
    own = sha256(previous + line["header"].encode() + digest).digest()
    assert len(digest) == 32 and own.hex() == line["hash"]
    chains[line["action"]] = (n + 1, own)
    total.update(own)
assert not bodiless
print(f"rledger-checkpoint 1\ncount {count}\ndigest {total.hexdigest()}")
