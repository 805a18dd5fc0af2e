"""Migrating the words of a command that name a plugin, or a plugin's pass."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from pipelint.dialect.flags import Flag
from pipelint.llvm.catalog.history import history
from pipelint.llvm.catalog.plugins import SHARED_MANAGER, TO_BE_PORTED, Loadable, Offer
from pipelint.llvm.command import clang
from pipelint.llvm.command.plugins import loadable, offer, unported
from pipelint.llvm.migrate.draft import Draft, Stuck
from pipelint.llvm.resolve.nodes import Node
from pipelint.llvm.resolve.resolver import wrap
from pipelint.model import HOLE, Insert, Join, Span, Splice


class PluginPasses:
    """Those that the flags of one command name."""

    def __init__(self, draft: Draft, analyzes: bool) -> None:
        self._draft, self._analyzes = draft, analyzes
        self.offers: list[Offer] = []
        self._unplaced: dict[str, str] = {}  # the passes whose level is not known, each with its flag's name

    def nodes(self, flag: Flag) -> Sequence[Node]:
        draft, library = self._draft, self._draft.reading.library
        found = offer(flag.name, draft.reading)
        if not (found and found.level):
            name = self._guessed(flag)
            self._unplaced[name] = flag.name
            return [Node(name, "module")]
        self.offers.append(found)
        if not found.is_made:
            draft.risk(TO_BE_PORTED)
        elif self._analyzes and not (found.printer or found.is_adapted):
            self._guessed(flag)
        elif found.name != flag.name and flag.name not in library.renames:
            draft.risk(
                f"the plugin's pass is taken to be `{found.name}`, as it is named for the new pass manager"
            )
        name = found.printer if self._analyzes and found.printer else found.name
        return wrap([Node(name, found.level)], found.level, "module", "")

    def _guessed(self, flag: Flag) -> str:
        reading, name = self._draft.reading, flag.name
        library = reading.library
        if self._analyzes and library.is_own(f"print<{name}>"):
            return f"print<{name}>"
        is_ported = not unported(name, reading)
        if self._analyzes and is_ported and library.is_own(name) and library.ported_name(name) == name:
            message = f"no pass of the new manager is seen to print what `-analyze -{name}` printed"
            raise Stuck(flag.word, message, "give the name of its printer in the `renames` setting")
        if is_ported and library.seems_unported(name):
            message = f"`{name}` is seen to be registered only with the legacy pass manager"
            raise Stuck(flag.word, message, "give its name under the new manager in the `renames` setting")
        if self._draft.target.find(name := library.ported_name(name)):
            self._draft.risk(f"LLVM now has a `{name}` of its own, so the plugin's needs another name")
        return name

    def placed(self, nodes: list[Node]) -> list[Node]:
        """A pass of no known level is taken for a function pass among function passes, as most are."""
        if not (self.offers or self._unplaced):
            return nodes
        load_for_new_manager(self._draft, self.offers, has_others=bool(self._unplaced))
        names = ", ".join(f"`{name}`" for name in self._unplaced)
        if any(name == flag for name, flag in self._unplaced.items()):
            self._draft.risk(f"the plugin must register {names} with the new pass manager")
        elif names:
            self._draft.risk(
                f"the plugin's pass is taken to be {names}, as it is named for the new pass manager"
            )
        if all(node.name == "function" or node.name in self._unplaced for node in nodes):
            return [Node("function", "module", inner=(n,)) if n.name in self._unplaced else n for n in nodes]
        adapted = {each.name for each in self.offers if each.is_adapted}
        runs = [
            (is_adapted, tuple(run)) for is_adapted, run in groupby(nodes, lambda node: node.name in adapted)
        ]
        return [
            node
            for is_adapted, run in runs
            for node in ([Node(SHARED_MANAGER, "module", inner=run)] if is_adapted and run[1:] else run)
        ]


def load_for_new_manager(draft: Draft, offers: Sequence[Offer] = (), has_others: bool = False) -> None:
    """A library that only supports a plugin keeps `-load`: with no entry point, the other option aborts.

    `has_others` says that some pass comes from a library that the project is not seen to build.
    """
    reading = draft.reading
    flags = [] if reading.named("load-pass-plugin") or draft.loads_anew else reading.named("load")
    draft.loads_anew = True
    known = {flag: loadable(flag.value.text, reading) if flag.value else None for flag in flags}
    unknown = [flag for flag, found in known.items() if found is None]
    is_served = not has_others and sum(bool(found and found.has_entry) for found in known.values()) >= len(
        {each.plugin for each in offers}
    )
    for flag, found in known.items():
        if found.has_entry if found else not is_served:
            _rename(draft, flag, found)
    if not is_served and (unknown[1:] or not unknown) and flags:
        draft.risk(
            "it is not known which library has the passes: one with no `llvmGetPassPluginInfo` needs `-load`"
        )


def _rename(draft: Draft, flag: Flag, found: Loadable | None) -> None:
    draft.rename(flag, "load-pass-plugin")
    if found and not found.is_made:
        draft.risk(TO_BE_PORTED)
    has_options = any(draft.reading.library.plugins.is_option(each.name) for each in draft.reading.strangers)
    if has_options and not draft.target.habits.pass_plugin_options:
        draft.risk("the release reads the plugin's options only if `-load` names it as well")


def migrate_clang(draft: Draft) -> None:
    reading, words = draft.reading, draft.reading.command.words
    loads = clang.idle_loads(reading)
    # clang long read `-mllvm` before it loaded a pass plugin, whose options then need the old way too.
    needs_both = "-mllvm" in words and draft.target.release < history().clang_plugin_options_from
    for word, _ in clang.lost_switches(reading):
        draft.replace(word)
        if words[word - 1] in ("-Xclang", "-Xlinker"):
            draft.replace(word - 1)
        if clang.asks_for_legacy(reading):
            draft.risk("the new pass manager's pipelines have other passes than the legacy one's")
    for _, last, path in clang.pass_plugins(reading) if clang.unread_options(reading) else ():
        if HOLE not in path:
            draft.change(Insert(last, (clang.PLUGIN + path,)))
    for first, last, path in loads:
        found = loadable(path, reading)
        if found is None:
            draft.risk("the plugin must hook itself into the pipelines of the new pass manager")
        else:
            draft.risk("the plugin's passes will now run" if found.is_made else TO_BE_PORTED)
        if needs_both and HOLE in path:
            raise Stuck(
                last, "its plugin has to be named twice", f"add {clang.PASS_PLUGIN} with the same path"
            )
        if needs_both:
            draft.change(Insert(last, (clang.PASS_PLUGIN + path,)))
        elif first == last:
            draft.change(Splice(last, Span(0, len(words[last]) - len(path)), clang.PASS_PLUGIN))
        else:
            for word in range(first, last - 1):
                draft.replace(word)
            draft.change(Join(last - 1, clang.PASS_PLUGIN))
