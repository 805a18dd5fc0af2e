import pytest

from pipelint.binaries.reduce.failure import of_tool
from pipelint.binaries.reduce.processes import Exit


def dump(*functions, running=""):
    names = ["llvm::sys::PrintStackTrace(llvm::raw_ostream&, int)", "", *functions]
    frames = [
        f"{n}  libLLVM.so 0x00007f00{n:04x} {name}{' + 8' * bool(name)}" for n, name in enumerate(names)
    ]
    return "\n".join(
        ["Stack dump:", *[f'1.\tRunning pass "{running}" on function "f"'] * bool(running), *frames]
    )


@pytest.mark.parametrize(
    ("code", "log", "said"),
    [
        (None, "", "timeout: no answer in 2 s"),
        (-6, "LLVM ERROR: out of luck\n" + dump("llvm::f()"), "crash: LLVM ERROR: out of luck"),
        (-6, "opt: A.cpp:3: void f(): Assertion `x' failed.", "crash: Assertion `x' failed."),
        (-11, dump("llvm::f(int)", running="gvn<pre>"), "crash: SIGSEGV in `gvn`"),
        (139, dump("llvm::PassManager<llvm::Function>::run()"), "crash: SIGSEGV"),
        (-11, dump("llvm::f()", "llvm::GVNPass::run(llvm::Function&)"), "crash: SIGSEGV in `GVNPass`"),
        (-11, "libLLVM.so(_ZN4llvm7DCEPass3runERNS_8FunctionE+0x4)[0x7f1b]", "crash: SIGSEGV in `DCEPass`"),
        (-6, "Bad phi!\n  %a = phi\nLLVM ERROR: Broken module found, aborted!", "verifier error: Bad phi!"),
        (1, "a.mlir:1:2: error: 'a.b' op is wrong", "verifier error: 'a.b' op is wrong"),
        (1, "a.mlir:1:2: error: failed to legalize", "error: failed to legalize"),
        (3, "", "error: it exits with 3"),
    ],
)
def test_what_is_said_of_a_run(code, log, said):
    assert str(of_tool(Exit(code, log), 2)) == said


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("LLVM ERROR: bad %12 at 0x7f", "LLVM ERROR: bad %x.1 at 0x80", True),
        ("LLVM ERROR: one thing", "LLVM ERROR: another", False),
        ("Bad phi!\nLLVM ERROR: Broken module found", "Bad call!\nLLVM ERROR: Broken module found", True),
        (dump("llvm::f()", running="gvn"), dump("llvm::g()", running="gvn"), True),
        (dump("llvm::GVNPass::run()"), dump("llvm::DCEPass::run()"), False),
        (dump(running="gvn"), dump(running="dce"), False),
    ],
)
def test_which_crashes_are_the_same(one, other, same):
    assert (of_tool(Exit(-6, one), 2).signature == of_tool(Exit(-6, other), 2).signature) == same
