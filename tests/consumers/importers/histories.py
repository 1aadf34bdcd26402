"""Builders of small histories. Times are seconds after START."""

import json
from base64 import b64encode
from datetime import UTC, datetime, timedelta

START = datetime(2025, 3, 2, 9, tzinfo=UTC)
SECRET = "card-4111-1111"
PAYLOADS = {"payloads": [{"data": b64encode(json.dumps(SECRET).encode()).decode()}]}
FAILURE = {"message": SECRET, "stackTrace": SECRET, "applicationFailureInfo": {"type": SECRET}}


def at(seconds):
    return (START + timedelta(seconds=seconds)).isoformat().replace("+00:00", "Z")


def timeout(kind, **more):
    return {"timeoutFailureInfo": {"timeoutType": kind}, **more}


class History:
    def __init__(self):
        self.events = []

    def save(self, path, count=None):
        path.write_text(json.dumps({"events": self.events[:count]}, indent=1))
        return path


class Temporal(History):
    def __init__(self, workflow_id="order-1", **more):
        super().__init__()
        start = {"workflowId": workflow_id, "originalExecutionRunId": "run-1", "workflowType": {"name": "Checkout"}}
        self.add(0, "workflowExecutionStarted", **{**start, **more}, input=PAYLOADS, header={"fields": {"a": SECRET}})

    def add(self, time, kind, **attributes):
        number = str(len(self.events) + 1)
        event = {"eventId": number, "eventTime": at(time), "eventType": kind[0].upper() + kind[1:]}
        self.events.append({**event, f"{kind}EventAttributes": attributes})
        return number

    def schedule(self, time, name):
        return self.add(time, "activityTaskScheduled", activityType={"name": name}, input=PAYLOADS)

    def activity(self, name, scheduled, started, closed, *, attempt=1, last=None, failure=None):
        number = self.schedule(scheduled, name)
        self.add(started, "activityTaskStarted", scheduledEventId=number, attempt=attempt, lastFailure=last)
        if failure:
            kind = "activityTaskTimedOut" if "timeoutFailureInfo" in failure else "activityTaskFailed"
            self.add(closed, kind, scheduledEventId=number, failure=failure)
        else:
            self.add(closed, "activityTaskCompleted", scheduledEventId=number, result=PAYLOADS)
        return self

    def marker(self, time, name, failure=None, **details):
        encoded = {
            key: {"payloads": [{"data": b64encode(json.dumps(value).encode()).decode()}]}
            for key, value in details.items()
        }
        self.add(time, "markerRecorded", markerName=name, details=encoded, failure=failure)
        return self

    def end(self, time, how="Completed"):
        self.add(time, f"workflowExecution{how}")
        return self


class StepFunctions(History):
    def __init__(self, given=SECRET):
        super().__init__()
        self.add(0, "ExecutionStarted", input=json.dumps({"card": given}), roleArn="role")

    def add(self, time, kind, previous=None, **details):
        number = len(self.events) + 1
        event = {"id": number, "previousEventId": previous or number - 1, "type": kind, "timestamp": at(time)}
        member = "stateEntered" if kind.endswith("StateEntered") else kind[0].lower() + kind[1:]
        self.events.append({**event, f"{member}EventDetails": details} if details else event)
        return number

    def enter(self, time, name, previous=None):
        return self.add(time, "TaskStateEntered", previous, name=name, input=SECRET)

    def attempt(self, time, ending, previous=None, *, family="Task", error=None):
        self.add(time, f"{family}Scheduled", previous, parameters=SECRET)
        self.add(time + 1, f"{family}Started")
        return self.add(time + 2, f"{family}{ending}", error=error, cause=SECRET, output=SECRET)

    def task(self, time, name, *endings):
        self.enter(time, name)
        for n, ending in enumerate(endings):
            self.attempt(time + 3 * n, ending)
        return self

    def end(self, time, how="Succeeded"):
        self.add(time, f"Execution{how}")
        return self


def charged_twice():
    """The first charge gets no answer and is sent again; the e-mail follows."""
    history = Temporal().activity("charge", 1, 4, 5, attempt=2, last=timeout("TIMEOUT_TYPE_START_TO_CLOSE"))
    return history.activity("send_email", 6, 7, 8).end(9)


def redriven():
    history = StepFunctions()
    entered = history.enter(1, "Charge")
    history.attempt(1, "Failed", error=SECRET)
    history.end(4, "Failed").add(60, "ExecutionRedriven")
    history.attempt(61, "Succeeded", entered)
    return history.task(65, "Ship", "Succeeded").end(70)
