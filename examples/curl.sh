#!/bin/sh
# Creates one return, at most once, with only curl and jq. Run it again until it exits with 0.
#
#   LEDGER=http://127.0.0.1:8080 TOKEN=... RETURNS=https://returns.example.com/returns examples/curl.sh R-184 A1
#
# POST $RETURNS creates a return and answers {"id": ...}. GET $RETURNS?key=KEY answers with an array of the
# returns made under that key. The token needs the scopes publish and read.
#
# The first run's item stands: a later run with another item says so, and goes on with the first.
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

look() { ledger case --get --data-urlencode "action=$action"; }
# A look that fails for any other cause than an unknown action says nothing about the plan.
needs_plan() {
    answer=$(look 2>/dev/null) || true
    [ "$(field "$answer" '.type == "urn:rledger:unknown_action"
        or (.steps and all(.steps[]; .planned | not))')" = true ]
}

# A changed plan would reopen the action, so look first. Two first runs may both find no plan. That is harmless too:
# their events have IDs of their own, their open plans are alike, and the first step of a name stands.
if needs_plan; then
    checked tell events '[
        {type: "action.prepared", data: {workflow: "returns", open: true}},
        {type: "step.added", data: {name: "main", destination: "returns", payload: {$item}}},
        {type: "action.sealed"}
    ] | map({id: "\(.type)/\(now)/\($process)", source: "curl", subject: $action} + .)' \
        --arg item "$item" --arg process $$
fi
checked look
planned=$(field "$answer" '.steps[0].payload.item')
[ "$planned" = "$item" ] || echo "$action was planned for the item $planned, which stands" >&2

if [ "$(field "$answer" .next)" = reconcile ]; then
    asked=$(date -u +%Y-%m-%dT%H:%M:%SZ) # Before the question, not after the answer.
    # With no redirect allowed, one that is asked for fails the search.
    matches=$(curl --silent --fail --location --max-redirs 0 --max-time 10 --get "$RETURNS" \
        --data-urlencode "key=$(field "$answer" '.steps[0].key')") || exit 75
    # An error page or an empty body is a search that failed, whatever its status, and proves nothing.
    [ "$(field "$matches" 'type == "array" and all(.id)' 2>/dev/null)" = true ] || exit 75
    checked tell readbacks '{$action, $asked, references: [$matches[].id],
        result: (if $matches == [] then "absent" else "found" end)}' --arg asked "$asked" --argjson matches "$matches"
fi

if answer=$(tell permits '{$action}'); then
    attempt=$(field "$answer" .attempt)
    # One request, with no retry, and a time limit well inside the permit's lease.
    if created=$(field "$answer" .payload | curl --silent --fail --max-time 10 "$RETURNS" --data-binary @- \
        --header 'Content-Type: application/json' --header "Idempotency-Key: $(field "$answer" .key)") &&
        [ "$(field "$created" '.id != null' 2>/dev/null)" = true ]; then
        checked tell results '{$action, $attempt, outcome: "succeeded", reference: $created.id}' \
            --arg attempt "$attempt" --argjson created "$created"
    else
        # With no proof that nothing happened, the outcome is unknown, and the next run reads back.
        checked tell results '{$action, $attempt, outcome: "failed", $message}' \
            --arg attempt "$attempt" --arg message "no return's ID came back (exit status $?)"
    fi
fi

field "$answer" 'if .verdict then "\(.verdict.state): \(.verdict.reason)" else .detail end'
case $(field "$answer" '.verdict | if .state == "completed" then "completed" else .next end') in
completed) exit 0 ;;
attempt | reconcile | wait) exit 75 ;;
*) exit 1 ;;
esac
