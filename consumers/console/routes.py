"""Every page of the console, behind the one check of who is visiting."""

from litestar import Router

from consumers.console import blockers, cases, dashboard, planner, signing_in
from consumers.console.bulk import posts as blocker_posts
from consumers.console.lists import actions, callbacks, dead_letters, queue
from consumers.console.recording import case_posts
from consumers.console.rendering import error_page, static
from consumers.console.statements import pages as statements
from consumers.console.visits import admit

PAGES = (
    *(signing_in.sign_in_page, signing_in.sign_in, signing_in.sign_out),
    *(queue.queue_page, actions.search_page, callbacks.callbacks_page),
    *(dead_letters.dead_letters_page, dead_letters.dead_letter_page, dead_letters.download_dead_letter),
    dashboard.dashboard_page,
    *(cases.case_page, cases.download_case),
    *(case_posts.decide, case_posts.provide, case_posts.note),
    *(blocker_posts.decide_blocker, blocker_posts.decision_page),
    blockers.blocker_page,
    *(planner.planner_page, planner.plan),
    *statements.PAGES,
)


def console() -> Router:
    pages = Router("/", route_handlers=PAGES, before_request=admit, exception_handlers={Exception: error_page})
    return Router("/", route_handlers=[pages, static])
