"""Structured logs for the commands that keep running: one JSON object a line, on standard error."""

import logging
import os
from functools import partial

import click
import msgspec
import structlog

LEVELS = ("debug", "info", "warning", "error")


def start_logging() -> None:
    """For the loggers under `rledger`, until the command ends. What a call gives as `extra` becomes fields."""
    level = os.environ.get("RLEDGER_LOG_LEVEL", "").lower() or "info"
    if level not in LEVELS:
        raise click.UsageError(f"RLEDGER_LOG_LEVEL is {level!r}; it must be one of {', '.join(LEVELS)}")
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[
                structlog.processors.TimeStamper("iso", key="time"),
                structlog.stdlib.add_log_level,
                structlog.stdlib.add_logger_name,
                structlog.stdlib.ExtraAdder(),
                structlog.processors.format_exc_info,
            ],
            processor=structlog.processors.JSONRenderer(default=lambda value: msgspec.to_builtins(value, enc_hook=str)),
        )
    )
    levels = {"rledger": level.upper()}
    if level == "debug":
        levels["kafka"] = "INFO"  # At its own debug level, kafka-python prints passwords and payloads.
    for name, threshold in levels.items():
        logger = logging.getLogger(name)
        logger.setLevel(threshold)
        logger.addHandler(handler)
        if context := click.get_current_context(silent=True):
            context.call_on_close(partial(logger.removeHandler, handler))
