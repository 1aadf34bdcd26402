"""The `rledger` program: its global options, and where each command lives."""

import gc
import sys
from importlib import import_module
from typing import Any

import click

from cli.output.terminal import Failure, system_failure
from cli.settings import Settings, env_option
from ledger.errors import LedgerError
from ledger.rules.events.decode import UnreadableError

_WORK_IN_TURNS = ("ingest", "import", "decide", "erase", "reconcile")
# A command's module is imported only when it runs, so that `show` does not pay for Kafka or the server.
COMMANDS = {
    "demo": "cli.demo.command:demo",
    "contracts": "cli.commands.admins.contracts:contracts",
    "ingest": "cli.commands.admins.ingest:ingest",
    "publish": "cli.commands.admins.topics:publish",
    "consume": "cli.commands.admins.consume:consume",
    "relay": "cli.commands.admins.consume:relay",
    "topics": "cli.commands.admins.topics:topics",
    "status": "cli.commands.admins.status:status",
    "restore": "cli.commands.admins.restore:restore",
    "show": "cli.commands.operators.show:show",
    "replay": "cli.commands.auditors.replay:replay",
    "list": "cli.commands.operators.lists:list_actions",
    "queue": "cli.commands.operators.lists:queue",
    "blockers": "cli.commands.operators.lists:blockers",
    "dead-letters": "cli.commands.operators.lists:dead_letters",
    "callbacks": "cli.commands.operators.callbacks:callbacks",
    "decide": "cli.commands.operators.decide:decide",
    "provide": "cli.commands.operators.annotate:provide",
    "note": "cli.commands.operators.annotate:note",
    "review": "cli.commands.operators.annotate:review",
    "reconcile": "cli.commands.operators.reconcile:reconcile",
    "metrics": "cli.commands.operators.metrics:metrics",
    "report": "cli.commands.operators.metrics:report",
    "check": "cli.commands.operators.metrics:check",
    "capacity": "cli.commands.operators.capacity:capacity",
    "schema": "cli.commands.developers.schema:schema",
    "rebuild": "cli.commands.admins.rebuild:rebuild",
    "checkpoint": "cli.commands.auditors.audit:checkpoint",
    "export": "cli.commands.auditors.audit:export",
    "verify": "cli.commands.auditors.audit:verify",
    "erase": "cli.commands.auditors.erase:erase",
    "import": "cli.commands.auditors.imports:import_",
    "plan": "cli.commands.developers.plan:plan",
    "drill": "cli.drill.command:drill",
    "work": "cli.commands.developers.work:work",
    "mcp": "cli.gateway.command:mcp",
    "alerts": "cli.commands.admins.alerts:alerts",
    "serve": "cli.commands.admins.serve:serve",
    "tokens": "cli.commands.admins.tokens:tokens",
}


class Program(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if sys.stdin is None or sys.stdout is None:
            raise Failure("standard input or output is closed; redirect it to /dev/null instead")
        try:
            return super().parse_args(ctx, args)
        except OSError as error:  # --help and --version print here.
            raise system_failure(error) from error

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(import_module(module), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Each command's first sentence, whole. By default it is cut off at the end of the line."""
        commands = {name: command for name in COMMANDS if (command := self.get_command(ctx, name))}
        with formatter.section("Commands"):
            formatter.write_dl([(name, command.get_short_help_str(200)) for name, command in commands.items()])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            raise click.NoSuchCommand(args[0], possibilities=COMMANDS, ctx=ctx)
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.NoSuchOption as error:
            if any(error.option_name in each.opts for each in self.params):
                raise click.UsageError(f"{error.option_name} goes before the command.", ctx) from error
            raise
        except KeyboardInterrupt:  # Click's "Aborted!" is also its answer to a refused question, when nothing was done.
            if ctx.invoked_subcommand not in _WORK_IN_TURNS:
                raise
            raise Failure("interrupted; what was done until then stays done") from None
        except LedgerError as error:
            raise Failure(str(error)) from error
        except UnreadableError as error:  # An event that a command made from its arguments.
            raise click.UsageError(Failure(f"Nothing was recorded: {error}").message) from error
        except UnicodeEncodeError as error:
            raise Failure(f"{error.object[:80]!r} is not {error.encoding} text; check the shell's locale") from error
        except OSError as error:
            raise system_failure(error) from error
        except MemoryError:
            pass  # Raise outside this block: until it ends, the traceback keeps alive what filled the memory.
        raise Failure("out of memory; what was recorded is kept, so run this again with more")


@click.group("rledger", cls=Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@env_option(
    "--store",
    default="rledger.db",
    metavar="PATH|URL",
    shell_complete=click.Path().shell_complete,
    help="A SQLite file, or a postgresql:// URL.",
)
@env_option("--kafka", metavar="HOST:PORT,…", help="Kafka's brokers.")
@env_option("--topic", default="recovery.events", help="The topic that events are published to.")
@env_option("--ledger-topic", default="recovery.ledger", help="The topic that records are relayed to.")
@env_option(
    "--kafka-config",
    metavar="FILE",
    shell_complete=click.Path().shell_complete,
    help="A client properties file, for TLS and SASL.",
)
@click.version_option(package_name="recovery-ledger", message="rledger %(version)s")
@click.pass_context
def main(ctx: click.Context, /, **options: Any) -> None:
    """Records every attempt, readback and decision, and says what may safely happen next and who must act.

    Exit status: 0 done, 1 failed or refused, 2 wrong usage, 3 done with dead letters.
    """
    # A batch makes many objects but few cycles. At the default threshold, the collector takes a quarter of its time.
    gc.set_threshold(200_000, 20, 20)
    ctx.obj = Settings(**options)
