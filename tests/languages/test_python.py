import sysconfig
from pathlib import Path

import pytest

from pipelint.model import Insert, MergeStderr, PipelintError, Release, Replace, Tool, Unwritable
from tests.languages.splicing import fixed, only, respelled
from tests.scanning import commands, reach, sites

HEAD = "import os, shlex, subprocess; from subprocess import call, run\n"


def collapsed(text, pipeline="function(a,b)"):
    """The file after the flags `-a` and `-b` of its first command have become `-passes`."""
    site = sites("a.py", HEAD + text)[0]
    first, *rest = [index for index, word in enumerate(site.command.words) if word in ("-a", "-b")]
    changes = [Replace(first, (f"-passes={pipeline}",)), *(Replace(index, ()) for index in rest)]
    return fixed("a.py", HEAD + text, site, changes).removeprefix(HEAD)


@pytest.mark.parametrize(
    "text",
    [
        'subprocess.run(["opt", "-dce", x])',
        'subprocess.Popen(args=("opt", "-dce", x))',
        'import subprocess as sp\nsp.check_output(f"opt -dce {x} | tee log", shell=True)',
        'from os import system as go\ngo("opt -dce %s" % x)',
        'os.popen("{} -{p} {}".format("opt", x, p="dce"))',
        'os.system("%(tool)s -dce %(x)s" % {"tool": "opt", "x": x})',
        'os.system("opt " "-dce " + x)',
        'os.system(" ".join(["opt", "-dce", x]))',
        'os.execvp("opt", ["opt", "-dce", x])',
        'os.execlp("opt", "opt", "-dce", x)',
        'async def f():\n    await asyncio.create_subprocess_exec("opt", "-dce", x, stdout=out)',
        'subprocess.run(f"opt -dce {x}".split())',
        "subprocess.run(shlex.split(\"opt '-dce'\") + [x])",
        'subprocess.run(["timeout", "5", "opt", "-dce", x])',
        'subprocess.run(["bash", "-c", "opt -dce " + x])',
        'subprocess.run([shutil.which("opt"), "-dce", str(x)])',
        'subprocess.run([os.environ.get("OPT", "opt"), "-dce", x])',
        'FLAGS = ["-dce"]\ndef f(x):\n    subprocess.run(["opt", *FLAGS, x])',
        'def f(x):\n    subprocess.run(["opt"] + FLAGS + [x])\nFLAGS = ("-dce",)',
        'c = ["opt"]\nc.append("-dce")\nc += [x]\nsubprocess.run(c)',
        'c = ["opt", "-dce"]\nfor p in ps:\n    c = c + [p]\nsubprocess.run(c)',
        'P = ["dce"]\nsubprocess.run(["opt", *[f"-{p}" for p in P], x])',
        'class A:\n    F = "-dce"\n    def f(self):\n        subprocess.run(["opt", self.F, x])',
        'F = "-gvn"\ndef f(F):\n    subprocess.run(["opt", "-dce", F])',
        'F = "-dce"\nclass A:\n    F = "-gvn"\n    def f(self):\n        subprocess.run(["opt", F, x])',
        'run_cmd(f"opt -dce {x}")',
        'self.runCommand("tidy", ["opt", "-dce", x])',
        'execute("opt", "-dce", x)',
        'llvm.add_tool_substitutions([ToolSubst("%tidy", FindTool("opt"), extra_args=["-dce"])])',
        'config.substitutions.append(("%tidy", "opt -dce"))',
        '\fx = f("é\udce9\U0001f600"); os.system(f"opt -d\\x63e {x!r}")\r\n',
    ],
)
def test_command_is_read(text):
    assert commands("a.py", HEAD + text) == ["opt -dce ?"]


@pytest.mark.parametrize(
    "program",
    [
        "OPT",
        "self.opt_path",
        'os.environ["LLVM_OPT"]',
        'os.path.join(d, "opt")',
        'str(Path(d) / "bin" / "opt")',
        'find_tool("opt")',
    ],
)
def test_program_is_told(program):
    for text in (
        f'subprocess.run([{program}, "-dce"])',
        f'tool = {program}\nos.system(f"{{tool}} -dce a.ll")',
    ):
        assert only("a.py", HEAD + text).command.tool is Tool.OPT


@pytest.mark.parametrize(
    "text",
    [
        'names = ["opt", "-dce"]\nprint(names)',
        'print("opt -dce a.ll")\nlog.info(["opt", "-dce", "a.ll"])',
        '"""Run opt -dce a.ll."""\n# os.system("opt -dce")',
        'subprocess.run(["wasm-opt", "--dce", "a.ll"])',
        'opt = "ls"\nsubprocess.run([opt, "-dce"])',
        'subprocess.run(["ls", "/opt", "-dce"])',
        'runner.assert_called_with(["opt", "-dce", "a.ll"])',
        'def run_passes(text): ...\nrun_passes("llvm")',
    ],
)
def test_lookalike_is_no_site(text):
    assert commands("a.py", HEAD + text) == []


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ('c = "opt -a"\nif x:\n    c += " -b"\nos.system(c)', ["opt -a", "opt -a -b"]),
        ('c = ["opt", "-a", "-b"]\nc.remove("-a")\nrun(c)', ["opt -b"]),
        ('run([which("opt-17") or which("opt"), "-a"])', ["opt -a"]),
        ('run(["opt", settings.get("flag", "-a")])', ["opt -a", "opt ?"]),
        ('for p in ("a", "b"):\n    run(["opt", "-" + p])', ["opt -a", "opt -b"]),
        ('T = {"x": ["-a"], "y": ["-b"]}\nrun(["opt", *T[key]])', ["opt -a", "opt -b"]),
        (
            'class P(Enum):\n    A = "-a"\n    B = "-b"\nfor p in P:\n    run(["opt", p.value])',
            ["opt -a", "opt -b"],
        ),
        ('def f(*names):\n    return ["opt", "-p=" + ",".join(names)]\nrun(f("a", "b"))', ["opt -p=a,b"]),
        (
            'class A:\n    F = "-a"\n    def f(self):\n        run(["opt", self.F])\n'
            'class B(A):\n    F = "-b"',
            ["opt -a", "opt -b"],
        ),
        ('F = "-a"\ndef g():\n    global F\n    F = x\ndef f():\n    run(["opt", F])', ["opt -a", "opt ?"]),
    ],
)
def test_values_are_followed(text, found):
    assert sorted(commands("a.py", HEAD + text)) == found


def test_each_assignment_goes_with_the_calls_that_it_reaches():
    text = 'c = "opt -a"\nos.system(c)\nc = "opt -b"\nif x:\n    c = "opt -c"\nos.system(c)\n'
    assert commands("a.py", HEAD + text) == ["opt -a", "opt -b", "opt -c"]


@pytest.mark.parametrize(
    ("text", "tool", "context"),
    [
        ('subprocess.run(["opt-14", "-dce"], input=x)', Tool.OPT, {"release": Release(14), "piped": True}),
        ('with pytest.raises(E):\n    os.system("opt -x")', Tool.OPT, {"expects_failure": True}),
        ('config.substitutions += [("%x", "opt -dce %s")]', Tool.OPT, {"test": True}),
        ('lib.LLVMRunPasses(m, "dce".encode(), tm, o)', Tool.PIPELINE, {"level": None}),
        (
            'LLVMRunPassesOnFunction(f, ffi.new("char[]", b"dce"), tm, o)',
            Tool.PIPELINE,
            {"level": "function"},
        ),
        ('import llvmcpy\nmodule.run_passes("dce", tm, o)', Tool.PIPELINE, {}),
        (
            'from mlir.passmanager import PassManager as P\nP.parse("any(cse)")',
            Tool.MLIR_PIPELINE,
            {"extensible": False},
        ),
        (
            'from iree.compiler import passmanager\npassmanager.PassManager.parse("a")',
            Tool.MLIR_PIPELINE,
            {"extensible": True},
        ),
    ],
)
def test_tool_and_context(text, tool, context):
    command = only("a.py", HEAD + text).command
    assert command.tool is tool
    assert context.items() <= command.context._asdict().items()


OLD, NEW, ALL = [8, 13, 17], [22], [8, 13, 17, 22]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("if llvm_major < 19:\n    RUN\nelif x:\n    RUN\nelse:\n    RUN\nRUN", [OLD, NEW, NEW, ALL]),
        (
            "def f():\n    RUN\n    if get_llvm_version() < 19:\n        return RUN\n    RUN\nRUN",
            [ALL, OLD, NEW, ALL],
        ),
        (
            'try:\n    RUN\nexcept E:\n    os.system("opt -b")\ntry:\n    RUN\nexcept E:\n    pass',
            ["?", "?", ALL],
        ),
        ("@skipif(llvm_major > 18)\ndef f():\n    RUN\nRUN", [OLD, ALL]),
        ("old = version < 19\nif old:\n    RUN", [OLD]),
        ("if llvm_major < 10:\n    raise Error\nRUN", [ALL]),
        ("if sys.version_info >= (3, 9) and options.verbose:\n    RUN", [ALL]),
        ('os.system("opt -a" if LLVM_VERSION < 19 else "opt -b")', [OLD, NEW]),
        ('F = "-a"\nif llvm_major >= 19:\n    F = "-b"\nsubprocess.run(["opt", "-dce", F])', [NEW, OLD]),
        ("if llvm_major < limit():\n    RUN", ["?"]),
    ],
)
def test_release_tests_are_evaluated(text, expected):
    assert reach("a.py", HEAD + text.replace("RUN", 'os.system("opt -dce")')) == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("run(['opt', '-a', '-b', x])", "run(['opt', 'NEW', x])"),
        ('run(["opt", "-a", x, ("-b")])', 'run(["opt", "NEW", x])'),
        ('run(["opt", "-a",\n     "-b", x])', 'run(["opt", "NEW",\n     x])'),
        ('run(["opt", "-a",\n     "-b"])', 'run(["opt", "NEW"])'),
        ('run(["opt", "-a", "-b",  # why\n     x])', 'run(["opt", "NEW",  # why\n     x])'),
        ('run([\r\n\t"opt",\r\n\t"-a",\r\n\t"-b",\r\n])', 'run([\r\n\t"opt",\r\n\t"NEW",\r\n])'),
        (
            'run([\n  "opt",\n  "-a",  # one\n  "-b",  # two\n])',
            'run([\n  "opt",\n  "NEW",  # one\n  # two\n])',
        ),
        ('os.system("opt "\n  "-a "\n  "-b "\n  "x")', 'os.system("opt "\n  "QUOTED "\n  "x")'),
        (
            'os.system("opt -a "  # one\n  "-b "  # two\n  "x")',
            'os.system("opt QUOTED "  # one\n  # two\n  "x")',
        ),
        ('F = ("-b", "-S")\nrun(["opt", "-a", *F])', 'F = ("-S",)\nrun(["opt", "NEW", *F])'),
        ("os.system('opt -a -b x')", """os.system('opt -passes="function(a,b)" x')"""),
        ('os.system("opt -a \\\n    -b x")', 'os.system("opt QUOTED \\\n    x")'),
        ('os.system("opt -a \\\n    -b")', 'os.system("opt QUOTED")'),
        ('F = ("-a", "-b")\nrun(["opt", *F])', 'F = ("NEW",)\nrun(["opt", *F])'),
        ('c = ["opt"]\nc.append("-a")\nc.append("-b")\nrun(c)', 'c = ["opt"]\nc.append("NEW")\nrun(c)'),
        (
            'c = ["opt", "-a"]\nc += ["-b"]\nprint("Running", *c)\nrun(c)',
            'c = ["opt", "NEW"]\nprint("Running", *c)\nrun(c)',
        ),
        (
            'c = ["opt", "-a"]\nif x:\n  c += ["-o", y]\nrun(c)',
            'c = ["opt", "NEW"]\nif x:\n  c += ["-o", y]\nrun(c)',
        ),
        ('run(["opt", "-a", args.input, *files])', 'run(["opt", "NEW", args.input, *files])'),
        ('run("opt -a -b x".split())', 'run("opt NEW x".split())'),
        ("run(shlex.split(\"opt '-a' -b\"))", "run(shlex.split(\"opt 'NEW'\"))"),
        ('def run(c): call(c.split())\nrun("opt -a -b")', 'def run(c): call(c.split())\nrun("opt NEW")'),
        ('os.system(f"opt -a -b {x}")', 'os.system(f"opt QUOTED {x}")'),
        ('os.system("opt -a "  # one\n  "-b x")', 'os.system("opt QUOTED "  # one\n  "x")'),
        ('os.system(" ".join([OPT, "-a", "-b", x]))', 'os.system(" ".join([OPT, "QUOTED", x]))'),
    ],
)
def test_flags_collapse(before, after):
    expected = after.replace("NEW", "-passes=function(a,b)").replace("QUOTED", "-passes='function(a,b)'")
    assert collapsed(before) == expected


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('def command():\n    return ["opt", "-a", "-S"]', "not known whether a shell"),
        ('execute(["opt", "-a", "-b"])', "not known whether a shell"),
        ('F = ["-a"]\nrun(["opt", *F])\nrun(["clang", *F])', "`F` is also used on line 4"),
        ('F = "-a"\nos.system(f"opt {F}")\nos.system(f"clang {F} | opt -S")', "`F` is also used"),
        ('F = ["-a"]\nrun(["opt", *F])\nrun(["opt", "-c", get_file(F)])', "`F` is also used"),
        ('run_cmd("opt -a -b")', "not known whether a shell"),
        ('run(["opt", "-a", ("-b"  # why\n "")])', "comment would be lost"),
        ('run(["opt", *[f"-{p}" for p in ["a", "b"]]])', "put together from names"),
    ],
)
def test_change_is_refused(text, reason):
    with pytest.raises(Unwritable, match=reason):
        collapsed(text)


def test_standard_error_is_merged_only_by_a_shell():
    text = HEAD + 'os.system("opt -a | cat")'
    assert "opt -a 2>&1 | cat" in fixed("a.py", text, only("a.py", text), [MergeStderr()])
    with pytest.raises(Unwritable, match="no shell"):
        only("a.py", HEAD + 'run(["opt", "-a"])').place.write([MergeStderr()])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("run(['opt', '-a'])", "run(['opt', '-a', '-n'])"),
        ('run([\n  "opt",\n  "-a",  # why\n])', 'run([\n  "opt",\n  "-a",  # why\n  "-n",\n])'),
        (
            'c = ["opt", "-S"]\nc.append("-a")\nrun(c)',
            'c = ["opt", "-S"]\nc.append("-a")\nc.append("-n")\nrun(c)',
        ),
    ],
)
def test_a_word_is_added_in_the_layout_of_the_others(before, after):
    site = only("a.py", HEAD + before)
    assert (
        fixed("a.py", HEAD + before, site, [Insert(site.command.words.index("-a"), ("-n",))]) == HEAD + after
    )


@pytest.mark.parametrize(
    ("old", "new", "names"),
    [
        ("sroa", "dce", '["dce", "indvars", "licm"]'),
        ("indvars,licm", "loop-mssa(indvars,licm)", '["sroa", "loop-mssa(indvars,licm)"]'),
        ("sroa,", "", '["indvars", "licm"]'),
    ],
)
def test_joined_names_are_fixed_in_their_list(old, new, names):
    text = HEAD + 'P = NAMES\nrun(["opt", "-passes=" + ",".join(P)])'
    before = text.replace("NAMES", '["sroa", "indvars", "licm"]')
    assert respelled("a.py", before, old, new) == text.replace("NAMES", names)


def test_braces_are_doubled_in_a_template():
    text = 'PassManager.parse(f"any(cse,{x})")'
    assert respelled("a.py", text, "cse", "cse{a=1}") == 'PassManager.parse(f"any(cse{{a=1}},{x})")'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('print "old"', "does not parse as Python 3, near line [23]"),
        ("x = " + "[" * 20_000 + "]" * 20_000, "deeper than"),
        ("x = " + "+".join("a" * 20_000), "deeper than"),
    ],
    ids=["Python 2", "brackets", "sum"],
)
def test_a_file_that_cannot_be_read_matters_only_if_it_seems_to_hold_a_site(text, message):
    assert sites("a.py", HEAD + text) == []
    with pytest.raises(PipelintError, match=message):
        sites("a.py", HEAD + text + '\nos.system("opt -dce")')


def test_a_pipeline_of_thousands_of_literals_is_read():
    text = HEAD + 'run(["opt", "-passes=" ' + '"dce," ' * 2000 + '"dce"])'
    assert only("a.py", text).command.words[1].count("dce") == 2001


def test_constants_that_double_each_other_stay_small():
    doubling = "".join(f"p{n + 1} = p{n} + p{n}\n" for n in range(60))
    text = HEAD + f'p0 = "dce,"\n{doubling}run(["opt", "-passes=" + p60, "-passes=" + p15])'
    assert sum(map(len, only("a.py", text).command.words)) < 10_000


def test_the_standard_library_has_no_site():
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    assert len(files) > 100
    assert [f for f in files if sites(f.name, f.read_bytes().decode("utf-8", "surrogateescape"))] == []


def test_a_loop_that_tries_spellings_in_turn_is_not_judged():
    loop = 'for c in ("opt -dce a", "opt -p dce a"):\n    if not os.system(c):\n        '
    assert commands("a.py", HEAD + loop + "pass") == ["opt -dce a", "opt -p dce a"]
    assert reach("a.py", HEAD + loop + "break") == ["?", "?"]


def test_a_joined_list_is_one_command_unless_it_is_only_printed():
    joined = '" ".join(["opt", "-dce", "-S"])'
    found = [commands("a.py", f"{HEAD}{call}({joined})") for call in ("os.system", "queue.put", "print")]
    assert found == [["opt -dce -S"], ["opt -dce -S"], []]
