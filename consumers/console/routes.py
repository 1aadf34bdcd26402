"""Every page of the console, behind the one check of who is visiting."""

from litestar import Router

from consumers.console import blockers, cases, dashboard, lists, planner, signing_in
from consumers.console.recording import blocker_posts, case_posts
from consumers.console.rendering import error_page, static
from consumers.console.visits import admit

PAGES = (
    *(signing_in.sign_in_page, signing_in.sign_in, signing_in.sign_out),
    *(lists.queue_page, lists.search_page, lists.dead_letters_page, lists.dead_letter_page),
    dashboard.dashboard_page,
    *(cases.case_page, cases.download_case),
    *(case_posts.decide, case_posts.provide, case_posts.note, blocker_posts.decide_blocker),
    blockers.blocker_page,
    *(planner.planner_page, planner.plan),
)


def console() -> Router:
    pages = Router("/", route_handlers=PAGES, before_request=admit, exception_handlers={Exception: error_page})
    return Router("/", route_handlers=[pages, static])
