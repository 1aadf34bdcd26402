"""Changes JSON and leaves it JSON. Changed bytes alone seldom get past the parser to the code behind it."""

import json

ODD = [
    *(None, True, False, [], {}, [[]], [None], {"": None}, 0, -1, 1, 2, 429, 0.5, 1e308, -1e308, 2**63, 10**30),
    *("", " ", "0", "-1", "main", "default", "$contract", "\0", "\ud800", "²", "\u2028", "a:b", "9" * 255, "9" * 5000),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "9999-12-31T23:59:59Z", "1969-12-31T23:59:59Z"),
    *("nan", "inf", "1e999", "Fri, 31 Dec 9999 23:59:59 -2359", "Mon, 01 Jan 0001 00:00:00 GMT"),
]


def mutated(data, random, members):
    """`members` are (name, value) pairs to graft on. Raises `ValueError` if `data` is not JSON or JSON Lines."""
    documents = documents_of(data)
    for _ in range(random.randint(1, 3)):
        if not (found := list(places(documents))):
            break
        holder, key = random.choice(found)
        name, value = random.choice(members or [("", None)])
        match random.randrange(7):
            case 0:
                del holder[key]
            case 1 if isinstance(holder, dict):
                holder[name] = copy(value)
            case 2:
                holder[key] = copy(random.choice([v for n, v in members if n == key] or [value]))
            case 3:
                documents.insert(random.randint(0, len(documents)), copy(random.choice(documents)))
            case 4 if isinstance(holder[key], str) and holder[key].startswith("{"):
                holder[key] = mutated(holder[key].encode(), random, members).decode()
            case _:
                holder[key] = copy(random.choice(ODD))
    return "\n".join(map(json.dumps, documents)).encode()


def documents_of(data):
    try:
        return [json.loads(data)]
    except ValueError:
        return [json.loads(line) for line in data.splitlines()]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def copy(value):
    return json.loads(json.dumps(value))
