"""The `sportsdesk` command. Heavy libraries are imported only by the commands that use them."""

import atexit
import gc
import io
import os
import sys
from pathlib import Path
from typing import Any

import click
import platformdirs

from sportsdesk import errors, logs
from sportsdesk.cli import articles, models, service, sources, sports, study
from sportsdesk.cli.common import Place


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            if sentence := errors.explain(error):
                raise click.ClickException(sentence) from None
            raise


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.option(
    "--settings",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Default: ./settings.toml if present, else the one in your config folder.",
)
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), help="Default: your data folder.")
@click.version_option(package_name="sportsdesk")
@click.pass_context
def main(context: click.Context, settings: Path | None, data: Path | None) -> None:
    """Crawl sports news, sort it by sport, learn from it, and show how well that goes."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Idle BLAS threads spin by default, which takes a core from the work between two matrix products.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "8")
    atexit.register(gc.freeze)  # collecting every module's objects on the way out is a tenth of a short command
    logs.to_standard_error(timed=context.invoked_subcommand in ("run", "demo", "worker"))
    context.obj = Place(settings, data or platformdirs.user_data_path("sportsdesk", appauthor=False))


for module in (service, sources, articles, models, sports, study):
    for command in module.COMMANDS:
        main.add_command(command)
