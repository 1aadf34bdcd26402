"""docs/recipes.md accounts for every value in the recipes' contracts, and its examples run."""

import shutil
import tomllib

from tests.docs.pages import bash, blocks, rows
from tests.recipes.fake_smtp import Mailbox, free_port, serving
from tests.recipes.running import RECIPES

PAGE = "docs/recipes.md"


def test_the_page_gives_the_ground_for_each_value_of_each_contract():
    for section, table in {"Stripe": "destinations", "SMTP": "destinations", "Celery": "workflows"}.items():
        (values,) = tomllib.loads((RECIPES / f"{section.lower()}.toml").read_text())[table].values()
        listed = [cells for title, cells in rows(PAGE) if title == section and len(cells) == 3]
        lines = (f"{key} = {value}".replace("`", "") for key, value, _ in listed if not key.startswith("`task_"))
        assert tomllib.loads("\n".join(lines)) == values


def test_the_pages_examples_refund_and_mail_once(stripe, tmp_path):
    shutil.copytree(RECIPES, tmp_path, dirs_exist_ok=True)
    (script,), (refund, mail, _) = blocks(PAGE, "sh"), blocks(PAGE, "python")
    for module, code in {"refunds": refund, "mail": mail}.items():
        (tmp_path / f"submit_{module}.py").write_text(code)
        script += f"python submit_{module}.py; python submit_{module}.py; rledger work {module}:ledger --until-idle\n"
    with serving(Mailbox(), port := free_port()) as mailbox:
        bash(script, tmp_path, SMTP_HOST="127.0.0.1", SMTP_PORT=str(port), SMTP_USER="", MAIL_FROM="shop@shop.test")
    assert (stripe.paid(), mailbox.delivered()) == ([1200], ["ann@example.com"])
