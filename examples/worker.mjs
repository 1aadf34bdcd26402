// Creates one return, at most once, with Node 20 and no packages. Run it again until it exits with 0.
//
//   LEDGER=http://127.0.0.1:8080 TOKEN=... RETURNS=https://returns.example.com/returns node worker.mjs R-184 A1
//
// POST $RETURNS creates a return and answers {"id": ...}. GET $RETURNS?key=KEY answers with an array of the
// returns made under that key. The token needs the scopes publish and read.
//
// TIMEOUT is the seconds that any one request may take (30). PATIENCE is for how many seconds a report is offered
// to a ledger that is out of reach (60).
//
// Exit status: 0 the return exists, 75 try again later, 1 a person must decide or something is wrong.
import { randomUUID } from "node:crypto";
import { setTimeout as wait } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";

const { LEDGER, TOKEN = "", RETURNS, TIMEOUT = 30, PATIENCE = 60 } = process.env;
const [action, item] = process.argv.slice(2);
const plan = { workflow: "returns" };
// With `same`, a run that asks for another item under this ID is refused, and a person compares the two.
const step = { name: "create", destination: "returns", payload: { item }, controls: { same: true } };
const [DONE, STUCK, LATER] = [0, 1, 75];
const MOST_ROUNDS = 5;

// Seconds on a monotonic clock. The time of day may be wrong and may jump, so this worker never reads it.
// This clock can stop while the machine is suspended, so do not run the worker on one that sleeps.
const clock = () => performance.now() / 1000;
const pause = (seconds, signal) => wait(Math.max(seconds, 0) * 1000, null, { signal }).catch(() => {});
const timeout = (seconds = TIMEOUT) => AbortSignal.timeout(Math.ceil(seconds * 1000));
const isId = (id) => Number.isSafeInteger(id) || (typeof id === "string" && id !== "");

class TryLater extends Error {}

// The destination. Change these two functions to call your own.

/** Makes exactly one request, with no retry and no redirect. Gives the fields of its result. */
async function create({ key, payload }, signal) {
  try {
    const headers = { "Content-Type": "application/json", "Idempotency-Key": key };
    // JSON.parse has rounded any number beyond 15 digits, so keep such numbers in a payload as strings.
    const body = JSON.stringify(payload);
    const response = await fetch(RETURNS, { method: "POST", headers, body, redirect: "manual", signal });
    const id = (await response.json().catch(() => null))?.id;
    if (response.ok && isId(id)) return { outcome: "succeeded", reference: id };
    // The ledger judges the status: a 429 had no effect, and a 5xx, or a 200 with no ID, may have had one.
    return { outcome: "failed", status: response.status, retry_after: response.headers.get("Retry-After") };
  } catch (error) {
    if (error.cause?.code === "ECONNREFUSED") return { outcome: "failed", error: "not_sent" };
    return { outcome: "failed", error: signal.aborted ? "timeout" : "unknown", message: String(error.cause ?? error) };
  }
}

/** The IDs of the returns under a key. An error page or an empty body proves nothing, whatever its status. */
async function search(key) {
  const url = `${RETURNS}?key=${encodeURIComponent(key)}`;
  const matches = await fetch(url, { redirect: "error", signal: timeout() })
    .then((response) => (response.ok ? response.json() : null))
    .catch(() => null);
  if (!Array.isArray(matches) || !matches.every((each) => isId(each?.id))) throw new TryLater("the search failed");
  return matches.map((each) => each.id);
}

// The ledger.

/** One request. Gives null if no answer came, in which case the ledger may or may not have recorded it. */
async function send(route, fields, seconds) {
  const headers = { Authorization: `Bearer ${TOKEN}`, "Content-Type": "application/json" };
  const post = fields && { method: "POST", body: JSON.stringify({ action, step: step.name, ...fields }) };
  try {
    const options = { ...post, headers, redirect: "error", signal: timeout(seconds) };
    const response = await fetch(`${LEDGER}/v1/${route}`, options);
    const body = await response.json();
    return response.status >= 500 || [408, 429].includes(response.status) ? null : { ...body, ok: response.ok };
  } catch {
    return null;
  }
}

/** Sends until the ledger answers. That is safe for a look, a result or a readback, but not for a permit. */
async function resend(route, fields) {
  const until = clock() + Number(PATIENCE);
  for (let tries = 0; ; tries++) {
    const answer = await send(route, fields);
    if (answer) return answer;
    if (clock() >= until) throw new TryLater("the ledger is out of reach");
    await pause(Math.min(0.05 * 2 ** tries, 1));
  }
}

async function report(route, fields) {
  const answer = await resend(route, fields);
  if (!answer.ok) throw new Error(answer.detail);
  return answer;
}

/** Our step as the ledger has it, with the ledger's clock as `now`. Null if the step is not recorded yet. */
async function look() {
  const answer = await resend(`case?action=${encodeURIComponent(action)}`);
  if (answer.type === "urn:rledger:unknown_action") return null;
  if (!answer.ok) throw new Error(answer.detail);
  const recorded = answer.steps.find((each) => each.name === step.name && each.planned);
  // We must not say "absent" of another system's effect. The request for a permit will say what is wrong.
  if (recorded?.destination !== step.destination || answer.workflow !== plan.workflow) return null;
  return { ...recorded, now: answer.now };
}

// The protocol.

/** When a permit runs out, on our own clock. */
class Deadline {
  /** `sent` is from before the request left, so however slow the answer was, we stop before the ledger expects. */
  constructor(sent, lease) {
    this.margin = Math.min(lease / 10, 1); // A timer fires a little late.
    this.end = sent + lease;
  }

  left() {
    return this.end - this.margin - clock();
  }

  /** A heartbeat's answer counts only if it comes while the permit still holds. A `lease` of 0 ends the permit. */
  renew(sent, lease) {
    if (lease === 0) this.end = Math.min(this.end, clock());
    else if (this.left() > 0) this.end = Math.max(this.end, sent + lease);
  }
}

async function sendHeartbeats(permit, deadline, ended) {
  const interval = permit.lease / 3;
  await pause(deadline.left() - 2 * interval, ended);
  while (!ended.aborted) {
    const sent = clock();
    const answer = await send("heartbeats", { attempt: permit.attempt }, Math.min(interval, TIMEOUT));
    if (answer?.ok) deadline.renew(sent, answer.lease);
    await pause(answer?.ok ? sent + interval - clock() : Math.min(interval / 4, 0.2), ended);
  }
}

async function abortAtExpiry(deadline, call) {
  while (!call.signal.aborted && deadline.left() > 0) await pause(Math.min(deadline.left(), 0.1), call.signal);
  call.abort();
}

/** Makes the call, if the permit still holds. Gives the fields of its result. */
async function callUnder(permit, deadline) {
  if (deadline.left() <= 0) return { outcome: "failed", error: "not_sent", message: "the permit came too late" };
  const call = new AbortController();
  const timer = setTimeout(() => call.abort(), TIMEOUT * 1000);
  abortAtExpiry(deadline, call);
  sendHeartbeats(permit, deadline, call.signal);
  try {
    const result = await create(permit, call.signal);
    // The report may reach the ledger much later, so only we can say that the call ended in time.
    return { ...result, within_permit: clock() <= deadline.end };
  } finally {
    clearTimeout(timer);
    call.abort();
  }
}

/** Hands back each permit whose grant never reached us, so that nobody has to wait for its lease to end. */
async function giveBack(recorded, unanswered) {
  for (const { attempt, permitted } of recorded.tries) {
    if (permitted && unanswered.delete(attempt)) {
      await report("results", { attempt, outcome: "failed", error: "not_sent", message: "the grant was lost" });
    }
  }
}

/** Searches under every key that the step has had, if an effect could exist and a search could help. */
async function readBack(recorded) {
  const earlier = Object.entries(recorded.earlier_keys);
  const mayExist = recorded.attempts > 0 || earlier.length > 0 || recorded.next === "reconcile";
  if (!mayExist || recorded.state === "in_flight" || !["reconcile", "attempt", "wait"].includes(recorded.next)) return;
  const references = await search(recorded.key);
  let result = references.length ? "found" : "absent";
  for (const [key, payload] of earlier) {
    const matches = await search(key);
    references.push(...matches);
    // An effect from before a person amended the payload is not the one that is wanted now.
    if (matches.length && result !== "mismatch") {
      result = isDeepStrictEqual(payload, recorded.payload) ? "found" : "mismatch";
    }
  }
  // `now` was read from the ledger's clock before we asked, so the answer is at least that new.
  await report("readbacks", { asked: recorded.now, result, references });
}

function statusAfter(refusal) {
  if (refusal.ruling === "already_done" && refusal.verdict.state === "completed") return DONE;
  if (refusal.ruling === "payload_changed") return STUCK;
  return ["attempt", "reconcile", "wait"].includes(refusal.verdict?.next) ? LATER : STUCK;
}

function explain({ ruling, verdict, detail }) {
  const isOpen = ruling === "already_done" && verdict.state !== "completed";
  return isOpen ? `the return exists, but its case is ${verdict.state} (${verdict.reason})` : detail;
}

/** Gives the exit status, and a line that explains it. */
async function run() {
  if (!(action && item && LEDGER && RETURNS && TIMEOUT > 0 && PATIENCE >= 0)) {
    throw new Error("usage: LEDGER=URL TOKEN=TOKEN RETURNS=URL node worker.mjs ACTION ITEM");
  }
  const unanswered = new Set();
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const recorded = await look();
    if (recorded) {
      await giveBack(recorded, unanswered);
      await readBack(recorded);
    }
    // Each request has a new name and is sent once. With no answer we have no permit, whatever the ledger granted.
    const attempt = randomUUID();
    const sent = clock();
    const answer = await send("permits", { step, plan, attempt });
    if (!answer) {
      unanswered.add(attempt);
      continue;
    }
    if (!answer.ok || answer.ruling !== "granted") return [statusAfter(answer), explain(answer)];
    const result = await callUnder(answer, new Deadline(sent, answer.lease));
    const { verdict } = await report("results", { attempt, ...result });
    if (verdict.state === "completed") return [DONE, `created ${result.reference}`];
  }
  return [LATER, `not done after ${MOST_ROUNDS} rounds`];
}

const [status, why] = await run().catch((error) => [error instanceof TryLater ? LATER : STUCK, error.message]);
// Exit once that is written, without waiting for a heartbeat that is still on its way.
process.stdout.write(`${action}: ${why}\n`, () => process.exit(status));
