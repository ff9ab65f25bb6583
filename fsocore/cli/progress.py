"""Progress on standard error, for work that turns out to be long."""

import time
from collections.abc import Callable

import click

_EVERY_S = 3


def progress_lines() -> Callable[[float], None]:
    started = last = time.monotonic()

    def show(share: float) -> None:
        nonlocal last
        if (now := time.monotonic()) - last >= _EVERY_S and 0 < share < 1:
            last = now
            click.echo(f"{share:.0%} done, about {(now - started) * (1 - share) / share:,.0f} s to go.", err=True)

    return show
