"""A command as the tool gets it, where a function of the script first converts its flags by a table."""

from __future__ import annotations

from collections.abc import Mapping

from pipelint.model import Site
from pipelint.text.views import fixed
from pipelint.text.writer import Argument, Words


def converted(site: Site, table: Mapping[str, str]) -> Site:
    """A flag that the table lacks stays, so that the rules speak of it. A new word stands at its flag."""
    assert isinstance(site.place, Words)
    arguments: list[Argument] = []
    passes: list[tuple[int, str]] = []
    for index, argument in enumerate(site.place.arguments):
        flag, equals, value = argument.value.text.partition("=")
        new = table.get(flag, flag)
        if new == flag:
            arguments.append(argument)
        elif new.startswith("-"):
            arguments.append(Argument(fixed(new + equals + value, site.place.locate(index))))
        elif new:
            passes.append((index, new))
    if passes:
        pipeline = "-passes=" + ",".join(text for _, text in passes)
        arguments.insert(1, Argument(fixed(pipeline, site.place.locate(passes[0][0]))))
    words = tuple(argument.value.text for argument in arguments)
    command = site.command._replace(words=words, context=site.command.context._replace(unquoted=()))
    return site._replace(command=command, place=Words(lambda: arguments, site.place.extent))
