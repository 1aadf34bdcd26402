#!/bin/sh
# Creates one return, at most once, with only curl and jq. Run it again until it exits with 0.
#
#   LEDGER=http://127.0.0.1:8080 TOKEN=... RETURNS=https://returns.example.com/returns examples/curl.sh R-184 A1
#
# POST $RETURNS creates a return and answers {"id": ...}. GET $RETURNS?key=KEY answers with an array of the
# returns made under that key. The token needs the scopes publish and read.
#
# Exit status: 0 the return exists, 75 try again later, 1 a person must decide or something is wrong.
set -eu
action=${1:?give the ID of the action} item=${2:?give the item}

# Any status but 2xx is a failure, and the problem is still printed.
ledger() {
    route=$1
    shift
    curl --silent --show-error --fail-with-body --max-time 30 \
        --header "Authorization: Bearer ${TOKEN:-}" "$LEDGER/v1/$route" "$@"
}
tell() {
    route=$1 body=$2
    shift 2
    jq --null-input --arg action "$action" "$@" "$body" |
        ledger "$route" --header 'Content-Type: application/json' --data-binary @-
}
field() { printf %s "$1" | jq --raw-output --compact-output "$2"; }
checked() { answer=$("$@") || { field "$answer" .detail >&2; exit 1; }; }

# The same ID and content on every run, so a second run is a harmless duplicate.
checked tell events '{id: "plan", source: "curl", type: "action.prepared", subject: $action,
    data: {workflow: "returns", steps: [{name: "main", destination: "returns", payload: {item: $item}}]}}' \
    --arg item "$item"
checked ledger case --get --data-urlencode "action=$action"

if [ "$(field "$answer" .next)" = reconcile ]; then
    asked=$(date -u +%Y-%m-%dT%H:%M:%SZ) # Before the question, not after the answer.
    matches=$(curl --silent --fail --max-time 10 --get "$RETURNS" \
        --data-urlencode "key=$(field "$answer" '.steps[0].key')") || exit 75
    checked tell readbacks '{$action, $asked, references: [$matches[].id],
        result: (if $matches == [] then "absent" else "found" end)}' --arg asked "$asked" --argjson matches "$matches"
fi

if answer=$(tell permits '{$action}'); then
    attempt=$(field "$answer" .attempt)
    # One request, with no retry, and a time limit well inside the permit's lease.
    if created=$(field "$answer" .payload | curl --silent --fail --max-time 10 "$RETURNS" --data-binary @- \
        --header 'Content-Type: application/json' --header "Idempotency-Key: $(field "$answer" .key)"); then
        checked tell results '{$action, $attempt, outcome: "succeeded", reference: $created.id}' \
            --arg attempt "$attempt" --argjson created "$created"
    else
        # With no proof that nothing happened, the outcome is unknown, and the next run reads back.
        checked tell results '{$action, $attempt, outcome: "failed", $message}' \
            --arg attempt "$attempt" --arg message "curl exited with $?"
    fi
fi

field "$answer" 'if .verdict then "\(.verdict.state): \(.verdict.reason)" else .detail end'
case $(field "$answer" '.verdict | if .state == "completed" then "completed" else .next end') in
completed) exit 0 ;;
attempt | reconcile | wait) exit 75 ;;
*) exit 1 ;;
esac
