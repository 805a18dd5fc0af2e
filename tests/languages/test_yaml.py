import pytest

from pipelint.model import PipelintError, Unwritable
from tests.languages.trial import fixed
from tests.scanning import commands, reach, sites


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("\ufeffname: \u2713 \udce9\r\nrun: opt\r\n  -dce # c\r\n", ["opt -dce"]),
        ("run: 'opt -p=''a b'''", ["opt -p=a b"]),
        ('run: "ls\\nopt -p=\\"a\\" -d\\\n  ce"', ["opt -p=a -dce"]),
        ("run: |- # c\n  opt -a\n\n  opt \\\n    -b", ["opt -a", "opt -b"]),
        ("run: >\n  opt\n  -a\n\n  opt -b\n    x", ["opt -a", "opt -b"]),
        ("run: ${{ env.OPT }} ${{ a || 'b' }} -dce", ["? ? -dce"]),
        (
            "a:\n  script: &s\n    - F=-dce\n    # c\n    - opt $F\n---\nbefore_script: [opt -S]",
            ["opt -dce", "opt -S"],
        ),
        ("env:\n  F: -dce\nsteps:\n- run: opt $F", ["opt -dce"]),
        ("a:\n  env: {F: -dce}\nb:\n  run: opt $F", ["opt ?"]),
        ("env:\n  RUSTFLAGS: -C passes=a", ["? -C passes=a"]),
        ("name: opt -dce\nopt: -dce\ndescription: |\n  run: opt -dce", []),
        ("- run: opt -dce\n  shell: python", []),
        ("{{ if .opt }}\n]", []),
    ],
)
def test_finds(text, found):
    assert commands("ci.yml", text) == found


GITLAB = "variables: {F: -a, G: -b}\ndefault:\n  before_script: [F=-c]\nj:\n  script: [opt $F $G]\n"


@pytest.mark.parametrize(
    ("more", "found"),
    [
        ("  inherit: {default: false}", "opt -a -b"),
        ("  inherit: {default: [image]}", "opt -a -b"),
        ("  inherit: {default: [before_script], variables: true}", "opt -c -b"),
        ("  inherit: {variables: false}", "opt -c ?"),
        ("  inherit: {default: false, variables: [G]}", "opt ? -b"),
        (
            "  extends: .t\n.t:\n  inherit: {default: false, variables: false}\n  variables: {G: -d}",
            "opt ? -d",
        ),
    ],
)
def test_a_job_takes_only_what_it_inherits(more, found):
    assert commands(".gitlab-ci.yml", GITLAB + more) == [found]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ('command: ["opt", "-dce", "a b.ll"]', ["opt -dce a b.ll"]),
        ("command: [-dce, a.ll]\nentrypoint: [opt]", ["opt -dce a.ll"]),
        ("entrypoint: opt -S\ncommand: -dce '${F}' a.ll", ["opt -S -dce ? a.ll"]),
        ("entrypoint: /start.sh\ncommand: opt -dce a.ll", ["opt -dce a.ll"]),
        ("entrypoint: []\ncommand: ls && opt -dce a.ll", ["opt -dce a.ll"]),
        ("command:\n- opt\nargs:\n- -passes=$(P)\n- -p=f(a;b)", ["opt -passes=? -p=f(a;b)"]),
        ("command: [sh, -c]\nargs:\n- |\n  F=-dce\n  opt $$F", ["opt -dce"]),
        ("command:\n- make\n- opt -a\n- opt -b", ["opt -a", "opt -b"]),
        ("command: ls; opt -a\nargs: [b]", ["opt -a"]),
    ],
)
def test_a_list_of_words_is_one_command(text, found):
    assert commands("compose.yml", text) == found


def job(run, workflow="", job="", step=""):
    return f"{workflow}\njobs:\n  a:\n    {job}\n    steps:\n    - {step}\n      run: |\n        {run}\n"


def default(shell):
    return f"defaults: {{run: {{shell: {shell}}}}}"


MATRIX = "runs-on: ${{ matrix.os }}\n    strategy: {matrix: {os: [ubuntu-latest, windows-latest]}}"


@pytest.mark.parametrize(
    ("where", "mark"),
    [
        ({"step": "shell: cmd"}, '"'),
        ({"step": "shell: 'pwsh'"}, '"'),
        ({"job": default("cmd")}, '"'),
        ({"workflow": default("powershell")}, '"'),
        ({"job": "runs-on: [self-hosted, Windows]"}, '"'),
        ({"job": MATRIX}, '"'),
        ({"job": MATRIX, "step": "shell: bash"}, ""),
        ({"workflow": default("bash"), "job": "runs-on: windows-latest"}, ""),
        ({"workflow": default("cmd"), "job": default("msys2")}, ""),
    ],
)
def test_new_text_is_quoted_for_the_shell_of_the_step(where, mark):
    """PowerShell refuses a bare comma in a flag."""
    after = job(f"opt -passes={mark}mem2reg,dce{mark} a.ll", **where)
    assert fixed("ci.yml", job("opt -mem2reg -dce a.ll", **where)) == after


@pytest.mark.parametrize(
    ("shell", "run", "found"),
    [
        (
            "cmd",
            'rem opt -a\n@bin\\opt.exe -p=f(a;b) ^\n %F% > x && opt "-b c"',
            ["bin\\opt.exe -p=f(a;b) ?", "opt -b c"],
        ),
        (
            "pwsh",
            "& $env:OPT -p='f($a)' `\n \"-b=$x\" 2>&1 # opt -c\nls; opt -d",
            ["? -p=f($a) -b=?", "opt -d"],
        ),
        ("pwsh", "Write-Host opt -dce\n$x = opt -a", ["opt -a"]),
        ("python", "opt -a", []),
    ],
)
def test_commands_of_other_shells(shell, run, found):
    assert commands("ci.yml", job(run.replace("\n", "\n        "), job=default(shell))) == found


def test_a_block_of_powershell_may_choose_a_release():
    assert reach("ci.yml", job("if ($v -lt 13) { opt -a }; opt -b", step="shell: pwsh")) == [
        "?",
        [8, 13, 17, 22],
    ]


def test_a_step_for_some_releases_is_judged_for_those():
    text = "- run: opt -a\n  if: matrix.llvm < 13\n- run: opt -b\n  if: always()\n"
    text += "- run: if [ ${{ matrix.llvm }} -lt 13 ]; then opt -c; fi"
    assert reach("ci.yml", text) == [[8], [8, 13, 17, 22], [8]]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("run: opt -licm # c", "run: opt -passes='loop(licm)' # c"),
        ("run: 'opt -licm'", "run: 'opt -passes=''loop(licm)'''"),
        ('run: "opt -passes=$X,licm"', 'run: "opt -passes=\\"$X,loop(licm)\\""'),
        ("run: >\n  opt -mem2reg\n  -dce\n  -S\n", "run: >\n  opt -passes=mem2reg,dce\n  -S\n"),
        ("run: |\n  opt -mem2reg \\\n    -dce\n  ls\n", "run: |\n  opt -passes=mem2reg,dce\n  ls\n"),
        ("shell: cmd\nrun: opt -passes=dce,licm", 'shell: cmd\nrun: opt -passes="dce,loop(licm)"'),
        (
            "shell: cmd\nrun: |\n  opt -dce ^\n  -licm ^\n  a\n",
            'shell: cmd\nrun: |\n  opt -passes="dce,loop(licm)" ^\n  a\n',
        ),
        ("shell: pwsh\nrun: opt '-passes=licm'", "shell: pwsh\nrun: opt '-passes=loop(licm)'"),
        ('command: ["opt", "-dce", "-licm", "a"]', 'command: ["opt", "-passes=dce,loop(licm)", "a"]'),
        ("command: [opt, -dce, -licm]", 'command: [opt, "-passes=dce,loop(licm)"]'),
        ("command: [\n  opt,\n  -dce,\n  -cfg,\n]", 'command: [\n  opt,\n  "-passes=dce,cfg<a;b>",\n]'),
        (
            "command: [opt]\r\nargs:\r\n  - -dce\r\n  - -licm\r\n  - a\r\n",
            "command: [opt]\r\nargs:\r\n  - -passes=dce,loop(licm)\r\n  - a\r\n",
        ),
        ("entrypoint: opt\ncommand: -dce -licm a", "entrypoint: opt\ncommand: -passes='dce,loop(licm)' a"),
        ("env:\n  F: -dce -licm\nrun: opt $F", "env:\n  F: -passes=dce,loop(licm)\nrun: opt $F"),
    ],
)
def test_writes(before, after):
    assert fixed("ci.yml", before) == after


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("script: [opt -mem2reg -dce]", "quoted"),
        ("env: {F: -dce}\nrun: opt $F\na: {shell: cmd, run: echo %F%}", "also used"),
        ("env: {F: -dce}\nrun: opt $F\nname: ${{ env.F }}", "also used|exported|is printed"),
    ],
)
def test_refuses(text, reason):
    with pytest.raises(Unwritable, match=reason):
        fixed("ci.yml", text)


def test_a_file_with_a_command_that_does_not_parse_is_an_error():
    with pytest.raises(PipelintError, match="does not parse"):
        sites("ci.yml", "run: opt -dce\n  a: [")
