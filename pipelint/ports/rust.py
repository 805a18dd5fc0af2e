"""The new code in Rust, with llvm-sys or inkwell: one string, and the call that runs it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import ClassVar

from pipelint.model import HOLE, Edit, Span, apply_edits
from pipelint.ports.c import ALIAS_SETTER, CWriter, runner, setters
from pipelint.ports.writer import Passes, Writer, around_level, grouped, host_risks
from pipelint.text.statements import INDENT, Page

_USE = re.compile(r"(?m)(?:^|(?<=\ufeff))[ \t]*use [^;]{1,2000};")
_LEGACY = re.compile(r"(?<=[{,:\s])(?:\w*PassManager\w*|LLVMAdd\w+Pass\w*)(?=\s*[,;}])")


def is_import(page: Page, span: Span) -> bool:
    """Whether a name stands in a `use`."""
    head = page.text[max(span.start - 2000, 0) : span.start].rpartition(";")[2]
    return re.search(r"(?m)^[\s\ufeff]*use ", head) is not None


def _operand(expression: str) -> str:
    """For a cast. One to an inferred type cannot be cast again."""
    is_whole = re.fullmatch(r'b".*"\.as_ptr\(\)|\([^()]*\)', expression)
    return expression if is_whole else grouped(re.sub(r"\s+as\s+_$", "", expression))


class _RustWriter(Writer):
    CRATE: ClassVar[str]

    def path(self, module: str, name: str) -> str:
        """The bare name, if it is imported already or can be. Otherwise its whole path."""
        text = self.page.text
        alias = re.search(rf"\b{self.CRATE} as (\w+);", text)
        whole = "::".join(filter(None, [alias[1] if alias else self.CRATE, module, name]))
        if re.search(r"\bmod \w+ ?\{", text) or not re.search(r"(?m)^\ufeff?use ", text):
            return whole
        if not re.search(rf"\b{name}\b", text):
            self.imports.append(whole)
            return name
        own = (use for use in _USE.findall(text) if use.startswith(f"use {whole.partition(':')[0]}::"))
        return name if any(re.search(rf"\b{name}\s*[,;}}]", use) for use in own) else whole

    def _text(self, text: str) -> str:
        if HOLE not in text:
            return f'"{text}"'
        return f'&format!("{"{}".join(around_level(text))}", {_operand(self.level)} as u32)'

    def start(self, first: Passes | None, later: Sequence[Passes]) -> list[str]:
        name, text = self.fresh("passes"), self._text(first.text if first else self.nothing)
        if later or text.startswith("&"):
            value = text[1:] if text.startswith("&") else f"String::from({text})"
            self._borrowed = f"&{name}"
            return [f"let {'mut ' * bool(later)}{name} = {value};"]
        self._borrowed = name
        return [f"let {name} = {text};"]

    def add(self, passes: Passes) -> list[str]:
        return [f"{self.fresh('passes')}.push_str({self._text(f',{passes.text}')});"]

    @staticmethod
    def importing(page: Page, names: Sequence[str], edits: Sequence[Edit], places: list[int]) -> list[Edit]:
        """The names of the legacy API that are no longer used go, since some no longer exist."""
        used = set(re.findall(r"\w+", _USE.sub("", apply_edits(page.text, edits))))
        found, uses = [], list(_USE.finditer(page.text))
        for use in uses:
            if any(edit.span.start <= use.start() < edit.span.end for edit in edits):
                continue
            dead = [name for name in _LEGACY.findall(use[0]) if name not in used]
            rest = use[0]
            for name in dead:
                rest = re.sub(rf"(?:\w+::)*\b{name}\b(?:,\s*)?", "", rest, count=1)
            rest = re.sub(r"(?:\w+::)*\{\s*\}(?:,\s*)?", "", re.sub(r", \}", "}", rest))
            rest = re.sub(r"\{(\w+)\}", r"\1", rest) if "self" not in rest else rest
            if dead:
                span = Span(use.start() + len(page.indent(use.start())), use.end())
                is_empty = rest.split() == ["use", ";"]
                found.append(page.replace(span, []) if is_empty else Edit(Span(*use.span()), rest))
        last = [use for use in uses if use[0].startswith("use ")][-1:]
        modules: dict[str, list[str]] = {}
        for path in sorted(set(names)):
            modules.setdefault(path.rpartition("::")[0], []).append(path.rpartition("::")[2])
        lines = [
            f"use {module}::{own[0] if len(own) == 1 else '{' + ', '.join(own) + '}'};"
            for module, own in modules.items()
        ]
        ends = [page.text.find("\n", use.end()) + 1 for use in last if lines]
        return [*found, *(Edit(Span(end, end), page.lines(lines, "")) for end in ends)]


class SysWriter(_RustWriter):
    CRATE = "llvm_sys"
    FIRST_ALIAS_PIPELINE = CWriter.FIRST_ALIAS_PIPELINE

    def run(self, target: str, is_last: bool) -> list[str]:
        setting = self.setting
        text, options, error, message = map(self.fresh, ("pipeline", "options", "error", "message"))

        def builder(name: str) -> str:
            return self.path("transforms::pass_builder", name)

        given = ", ".join([target, f"{text}.as_ptr()", setting.machine or "std::ptr::null_mut()", options])
        tuned = self.tuned(setters(setting.release))
        if setting.alias_pipeline:
            tuned.append((ALIAS_SETTER, f'b"{setting.alias_pipeline}\\0".as_ptr()'))
        lines = [
            f"let {text} = std::ffi::CString::new({self.fresh('passes')}.as_bytes()).unwrap();",
            f"let {options} = {builder('LLVMCreatePassBuilderOptions')}();",
            *(f"{builder(name)}({options}, {_operand(value)} as _);" for name, value in tuned),
            f"let {error} = {builder(runner(setting.on_functions, setting.release))}({given});",
            f"{builder('LLVMDisposePassBuilderOptions')}({options});",
            f"if !{error}.is_null() {{",
            f"{INDENT}let {message} = {self.path('error', 'LLVMGetErrorMessage')}({error});",
            f'{INDENT}panic!("{{}}", std::ffi::CStr::from_ptr({message}).to_string_lossy());',
            "}",
        ]
        if setting.on_functions:
            declared = self.path("core", "LLVMIsDeclaration")
            return [f"if {declared}({target}) == 0 {{", *(INDENT + line for line in lines), "}"]
        return lines

    def negated(self, value: str) -> str:
        return f"({_operand(value)} as i32 == 0)"


class InkwellWriter(_RustWriter):
    CRATE = "inkwell"
    EVERY_FUNCTION = r"for \w+ in (?P<module>[\w.]+)\.get_functions\(\) \{ @ \}"

    def start(self, first: Passes | None, later: Sequence[Passes]) -> list[str]:
        lines = super().start(first, later)
        if self.setting.machine:
            return lines
        self.risks += host_risks([first, *later] if first else later)
        triple, machine = self.fresh("triple"), self.fresh("machine")
        target, config = (self.path("targets", name) for name in ("Target", "InitializationConfig"))
        models = [f"{self.path('targets', name)}::Default" for name in ("RelocMode", "CodeModel")]
        given = [f"&{triple}", '"generic"', '""', f"{self.path('', 'OptimizationLevel')}::Default", *models]
        return [
            *lines,
            f'{target}::initialize_native(&{config}::default()).expect("LLVM lacks the host\'s target");',
            f"let {triple} = {self.path('targets', 'TargetMachine')}::get_default_triple();",
            f"let {machine} = {target}::from_triple(&{triple})",
            f"{INDENT}.ok()",
            f"{INDENT}.and_then(|target| {{",
            f"{INDENT * 2}target.create_target_machine(",
            *(f"{INDENT * 3}{argument}," for argument in given),
            f"{INDENT * 2})",
            f"{INDENT}}})",
            f'{INDENT}.expect("LLVM has no target machine for the host");',
        ]

    def run(self, target: str, is_last: bool) -> list[str]:
        setting, options, target = self.setting, self.fresh("options"), grouped(target.removeprefix("&"))
        runner(setting.on_functions, setting.release)
        given = ", ".join([self._borrowed, f"&{setting.machine or self.fresh('machine')}", options])
        tuned = self.tuned({"no-unrolling": "set_loop_unrolling"})
        lines = [
            f"let {options} = {self.path('passes', 'PassBuilderOptions')}::create();",
            *(f"{options}.{name}({value});" for name, value in tuned),
            f'{target}.run_passes({given}).expect("LLVM refuses the pipeline");',
        ]
        if setting.on_functions:
            if setting.inkwell < (0, 9):
                self.risks.append(
                    "`run_passes` on a function needs inkwell 0.9, which no Cargo.toml asks for"
                )
            return [f"if {target}.count_basic_blocks() > 0 {{", *(INDENT + line for line in lines), "}"]
        return lines
