"""The start-up peer: a one-flag typer program that does nothing."""

import typer


def main(flag: bool = False):
    pass


typer.run(main)
