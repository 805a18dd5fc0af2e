"""The calls of the legacy pass API, and of its bindings, told by the shape of their names.

Whether LLVM has a function of such a name, and which pass it adds, is for the API catalog to say.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import Literal, NamedTuple

from pipelint.model import Span
from pipelint.text.searching import lines_with

Api = Literal["c", "cpp", "llvm-sys", "inkwell", "go", "llvmlite"]

LANGUAGES: dict[Api, str] = {
    "c": "cpp",
    "cpp": "cpp",
    "llvm-sys": "rust",
    "inkwell": "rust",
    "go": "go",
    "llvmlite": "python",
}
NATIVE: Api = "cpp"
"""LLVM's own, of which all the others are bindings."""
RECEIVER = -1
"""In the place of the position of an argument: the object whose method is called."""
FOREIGN = "?"
"""In the place of a namespace: the pass does not come from a factory."""

SIGNS = {
    "cpp": r"LLVMAdd\w+Pass|PassManagerBuilder|LLVMCreate\w*PassManager|llvm-c/(?:Transforms/(?!PassB)|Init)"
    r"|LLVMGetGlobalPassRegistry|legacy::(?:Function)?PassManager|create(?<!\wcreate)[A-Z]\w+Pass\s*\("
    r"|LLVM(?:Run|Dispose)\w*PassManager|initialize[A-Z]\w+\s*\(",
    "rust": r"LLVMAdd\w+Pass|PassManagerBuilder|LLVMCreate\w*PassManager|PassManager::|\.add_\w+_pass\b"
    r"|transforms::|LLVMGetGlobalPassRegistry|LLVM(?:Run|Dispose)\w*PassManager",
    "go": r"LLVMAdd\w+Pass|PassManagerBuilder|New\w*PassManager|\.(?:Add\w+Pass\w*|RunFunc)\(",
    "python": r"create_\w*pass_manager|PassManager(?:Builder)?\(|\.add_\w+_pass\(|\binitialize\(\)"
    r"|uning_?[oO]ptions\(",
}
"""Text without which a file, or a function, holds none of these calls."""
_USES_LLVM = {"cpp": "llvm|LLVM|legacy::", "rust": "inkwell|llvm|LLVM", "go": "llvm", "python": "llvm"}
# A compiler in Python often has a `PassManager` of its own.
_OF_LLVMLITE = r"create_\w*pass_manager|(?:Module|Function)PassManager|PassManagerBuilder|\.add_\w+_pass\("


def has_sign(language: str, code: str) -> bool:
    return re.search(SIGNS[language], code) is not None


def uses_api(language: str | None, text: str) -> bool:
    if language == "python":
        if "initialize()" in text and ("llvmlite" in text or "initialize_native_target" in text):
            return True
        if "llvmlite" in text and re.search(r"uning_?[oO]ptions\(", text):
            return True
        lines = (line for sign in ("_pass", "PassM") for line in lines_with(sign, text))
        return "llvm" in text and any(re.search(_OF_LLVMLITE, line) for line in lines)
    return language in SIGNS and all(re.search(signs[language], text) for signs in (_USES_LLVM, SIGNS))


class Role(Enum):
    MANAGER = auto()  # it makes one
    BUILDER = auto()  # it makes a PassManagerBuilder
    ADD = auto()
    TARGET = auto()  # it gives the manager a target machine
    TUNE = auto()  # it sets an option of a builder
    POPULATE = auto()
    RUN = auto()
    EMIT = auto()  # it adds the code generator
    IDLE = auto()  # it declares, initializes, finalizes or frees
    SETUP = auto()  # it prepares LLVM for the legacy manager, and nothing takes its place
    NAME = auto()  # a name that has to exist for its file to compile
    HEADER = auto()


class Around(NamedTuple):
    """What holds a call."""

    function: Span
    statement: Span | None = None  # None where the call is only a part of it
    block: Span | None = None  # None where the statement is the bare body of another
    loop: Span | None = None


class ApiCall(NamedTuple):
    api: Api
    role: Role
    name: str
    span: Span  # of the name
    around: Around
    holder: str = ""  # the manager or builder as it is spelled; for a new one, the local variable
    arguments: tuple[str, ...] = ()  # the others, as they are spelled
    on_functions: bool = False
    namespace: str = ""


class Picked(NamedTuple):
    """Files that a statement adds to a build, or takes out of it."""

    names: tuple[str, ...]
    span: Span
    removes: bool = False


class Form(NamedTuple):
    role: Role
    subject: int = RECEIVER  # where the manager or the builder stands
    builder: int | None = None


_C = {
    r"LLVMCreate(?:Function)?PassManager(?:ForModule)?": Form(Role.MANAGER),
    r"LLVMPassManagerBuilderCreate": Form(Role.BUILDER),
    r"LLVMAddAnalysisPasses": Form(Role.TARGET, 1),
    r"LLVMAdd\w+Pass\w*": Form(Role.ADD, 0),
    r"LLVMRun(?:Function)?PassManager": Form(Role.RUN, 0),
    r"LLVM(?:Initialize|Finalize|Dispose)\w*PassManager|LLVMPassManagerBuilderDispose": Form(Role.IDLE, 0),
    r"LLVMPassManagerBuilderPopulate\w+": Form(Role.POPULATE, 1, 0),
    r"LLVMPassManagerBuilder\w+": Form(Role.TUNE, 0),
}
_FORMS: dict[Api, dict[str, Form]] = {
    "c": _C,
    "llvm-sys": _C,
    "cpp": {
        r"add": Form(Role.ADD),
        r"run": Form(Role.RUN),
        r"doInitialization|doFinalization": Form(Role.IDLE),
        r"populate\w+PassManager": Form(Role.POPULATE, 0, RECEIVER),
        r"addPassesToEmit\w+": Form(Role.EMIT, 0),
        r"addExtension": Form(Role.TUNE),
        r"adjustPassManager": Form(Role.TUNE, 0),
    },
    "inkwell": {
        r"PassManager::create": Form(Role.MANAGER),
        r"PassManagerBuilder::create": Form(Role.BUILDER),
        r"add_analysis_passes": Form(Role.TARGET, 0),
        r"add_\w+_pass\w*": Form(Role.ADD),
        r"run_on": Form(Role.RUN),
        r"initialize|finalize": Form(Role.IDLE),
        r"populate_\w+_pass_manager": Form(Role.POPULATE, 0, RECEIVER),
        r"set_(?:\w+_level|disable_\w+|inliner_with_threshold)": Form(Role.TUNE),
    },
    "go": {
        r"New(?:Function)?PassManager(?:ForModule)?": Form(Role.MANAGER),
        r"NewPassManagerBuilder": Form(Role.BUILDER),
        r"AddAnalysisPasses": Form(Role.TARGET, 0),
        r"Add\w+Pass\w*": Form(Role.ADD),
        r"Run(?:Func)?": Form(Role.RUN),
        r"(?:Initialize|Finalize)Func|Dispose": Form(Role.IDLE),
        r"Populate(?:Func|LTOPassManager)?": Form(Role.POPULATE, 0, RECEIVER),
        r"Set(?:\w+Level|Disable\w+)|UseInlinerWithThreshold": Form(Role.TUNE),
    },
    "llvmlite": {
        r"create_(?:module|function)_pass_manager|(?:Module|Function)PassManager": Form(Role.MANAGER),
        r"create_pass_manager_builder|PassManagerBuilder": Form(Role.BUILDER),
        r"add_analysis_passes": Form(Role.TARGET, 0),
        r"add_\w+": Form(Role.ADD),
        r"run": Form(Role.RUN),
        r"initialize|finalize|close": Form(Role.IDLE),
        r"populate": Form(Role.POPULATE, 0, RECEIVER),
    },
}


@lru_cache(maxsize=4096)
def form_of(api: Api, name: str) -> Form | None:
    return next((form for pattern, form in _FORMS[api].items() if re.fullmatch(pattern, name)), None)


def others(form: Form, receiver: str, arguments: Sequence[str]) -> tuple[str, ...]:
    """What a call is given besides its manager and its builder. A target machine may be its receiver."""
    given = [text for n, text in enumerate(arguments) if n not in (form.subject, form.builder)]
    return (receiver,) if form.role is Role.TARGET and not given else tuple(given)


def is_fallback(call: ApiCall, attempts: Iterable[str]) -> bool:
    """Whether one of these statements around a call is there for what a later llvmlite raises."""
    caught = r"[^:\n]*(?:Attribute|Import)Error"
    if call.role is Role.SETUP:
        caught = r"\s*:|[^:\n]*(?:RuntimeError|TypeError|Exception)"
    return call.api == "llvmlite" and any(
        re.search(rf"(?:except|suppress)\b(?:{caught})", text) for text in attempts
    )


def api_names(language: str | None, text: str) -> Iterator[str] | None:
    """The factories and headers that native code spells. None for other code, which `uses_api` tells."""
    if language != NATIVE or not ("llvm" in text or "LLVM" in text or "legacy::" in text):
        return None
    return (sign[0] for sign in re.finditer(rf"{SIGNS[NATIVE]}|llvm/Transforms/[\w/]+\.h", text))
