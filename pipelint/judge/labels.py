"""The rules that have no visitor of commands: of rewrites, of sequences of calls, and of what is unknown."""

from __future__ import annotations

from pipelint.dialect.rule import Example, Rule, rule
from pipelint.model import Severity


def _label(name: str, severity: Severity, text: str, example: Example, default: bool = True) -> Rule[object]:
    made: Rule[object] = rule(name, severity, text, example)(lambda subject: ())
    made.default = default
    return made


_CALLS = """void optimize(llvm::Module &M) {{
  llvm::legacy::PassManager PM;
  PM.add(llvm::{}());
  PM.run(M);
}}"""
_PIPELINE = (
    'llvm::Error fill(PassBuilder &PB, ModulePassManager &PM) {{ return PB.parsePassPipeline(PM, "{}"); }}'
)
_HOOKED = """static void addGreet(const PassManagerBuilder &, legacy::PassManagerBase &PM) {
  PM.add(new Greet());
}
static RegisterStandardPasses X(PassManagerBuilder::EP_EarlyAsPossible, addGreet);"""
_CALLED_BACK = """static void addGreet(ModulePassManager &PM, OptimizationLevel) { PM.addPass(Greet()); }
static void registerGreet(PassBuilder &PB) { PB.registerPipelineStartEPCallback(addGreet); }"""
_EMITS = "clang{} -S -emit-llvm app.c\nopt -passes=mem2reg -S app.ll"
_MANAGERS = """void optimize(Module &M, PassBuilder &PB) {{
  LoopAnalysisManager LAM;
  CGSCCAnalysisManager CGAM;
  {0}AnalysisManager Of{0};
  {1}AnalysisManager Of{1};
  PB.registerModuleAnalyses(OfModule);
  PB.registerFunctionAnalyses(OfFunction);
  PB.crossRegisterProxies(LAM, OfFunction, CGAM, OfModule);
  PB.buildPerModuleDefaultPipeline(OptimizationLevel::O2).run(M, OfModule);
}}"""

RULES = (
    _label(
        "removed-pass-api",
        "error",
        """The release lacks a function, a class or a header of the pass API, or takes other arguments.

    LLVM 17 has no `LLVMAdd…Pass` and no `PassManagerBuilder`, and each release has fewer `create…Pass`.
    llvmlite lost its legacy managers in 0.45. The notes give the pipeline that the calls amount to.

    It also covers the new manager's classes, adaptors and callbacks, and MLIR's factories. The fix makes a
    plain rename, and follows a header that has moved.
    """,
        Example("22", _CALLS.format("createSCCPPass"), _PIPELINE.format("sccp"), suffix="cpp"),
    ),
    _label(
        "legacy-pass-manager",
        "warning",
        """Passes run under the legacy pass manager, which the release still has.

    LLVM keeps that manager for code generation, of which this rule says nothing. Select the rule to port the
    other uses before a release forces it: `migrate` then rewrites them too.
    """,
        Example("22", _CALLS.format("createEarlyCSEPass"), _PIPELINE.format("early-cse"), suffix="cpp"),
        default=False,
    ),
    _label(
        "unported-pass",
        "warning",
        """A plugin of the project registers a pass with the legacy pass manager alone.

    `-passes` cannot name the pass, and from LLVM 17 on opt has no other way to run it. The fix ports all the
    passes of the library, and gives it an `llvmGetPassPluginInfo`. A library counts as a plugin if its build
    makes it a module, if it has a `RegisterStandardPasses`, or if a file with `-load` names it.
    """,
        Example("16", _HOOKED, _CALLED_BACK, suffix="cpp"),
    ),
    _label(
        "optnone-input",
        "warning",
        """opt runs a pass on what clang wrote at `-O0`, and the pass does nothing.

    With no level, or at `-O0`, clang marks each function `optnone`, and nearly all passes leave such
    functions alone. The rule needs both commands in one file, and no variable among the flags of clang.
    """,
        Example("22", _EMITS.format(""), _EMITS.format(" -Xclang -disable-O0-optnone")),
    ),
    _label(
        "analysis-managers",
        "error",
        """The analysis managers of a pipeline in C++ are set up in a way that crashes.

    A module's manager holds a proxy to that for functions, and clears it when it is destroyed. So it has to
    be declared after that one. It also needs `crossRegisterProxies`, or no pass on functions can run.
    """,
        Example(
            "22", _MANAGERS.format("Module", "Function"), _MANAGERS.format("Function", "Module"), suffix="cpp"
        ),
    ),
    _label(
        "lost-name",
        "warning",
        """A flag, pass, function, header or tool that the release has lost stands where no site is seen.

    pipelint reads only some languages, and follows only some ways to start a tool. So it searches every text
    file for such names, and reports one if its line or list has a second sign of LLVM: the tool, another
    pass, or a name that only LLVM has. Comments, prose and code that a test of the release keeps away are
    left out. There is no fix, since what becomes of the words is not known.
    """,
        Example("22", "queue-job '-mem2reg -dce' in.ll", "queue-job -passes=mem2reg,dce in.ll"),
    ),
    _label(
        "unchecked",
        "error",
        """Some or all of the passes of a site are not known, so they are not checked.

    The notes give the reasons, as `pipelint sites --partial` does. Select this rule to make CI demand that
    nothing is unknown.
    """,
        Example("22", 'opt -passes="$(cat passes.txt)" in.ll', "opt -passes=sroa in.ll"),
        default=False,
    ),
    _label(
        "unused-suppression",
        "warning",
        """A `pipelint: ignore` comment silences nothing.

    It would hide the next fault on its line. A comment that only another release needs is reported too, so
    select this rule with the whole range of releases that the project supports.
    """,
        Example("22", "opt -passes=dce in.ll  # pipelint: ignore[legacy-flag]", "opt -passes=dce in.ll"),
        default=False,
    ),
    _label(
        "not-rewritten",
        "error",
        """`migrate` leaves a command as it is, and says why.

    No text may suit every release that was asked for, the change may not be writable at its place, or
    `--verify` may have found a difference. For a command that names another release, as `opt-14` does, it is
    only a warning, and `--retarget` moves the command.
    """,
        Example("22", "opt-14 -passes=sroa in.ll", "opt-22 -passes=sroa in.ll", source="14"),
    ),
    _label(
        "unsafe-rewrite",
        "warning",
        """`migrate` has a rewrite that may change what the command does.

    The message says how. `--unsafe` makes the rewrite, which is then reported once more, for review.
    """,
        Example("22", "opt -constprop in.ll", "opt -passes=instsimplify in.ll", source="11"),
    ),
    _label(
        "changed-behaviour",
        "warning",
        """The command runs on the target of `migrate`, and does something else there.

    A default may have changed, a printer may head its output differently, or a flag that did nothing is
    removed. Check whatever depends on the output.
    """,
        Example("22", "opt -passes=dce -sroa in.ll", "opt -passes=dce,sroa in.ll", source="8"),
    ),
    _label(
        "duplicate-run-line",
        "warning",
        """Once migrated, a RUN line is a copy of another in its file.

    Many tests ran a pass once under each pass manager. `migrate --drop-duplicates` deletes the copy.
    """,
        Example(
            "22",
            "; RUN: opt -dce -S %s\n; RUN: opt -passes=dce -S %s",
            "; RUN: opt -passes=dce -S %s",
            suffix="ll",
            source="12",
        ),
    ),
)
