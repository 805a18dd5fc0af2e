"""What tree-sitter-python would misread, and what becomes of Python that does not parse."""

import pytest

from pipelint.model import PipelintError
from tests.scanning import commands, source_of

RUNS = 'os.system(f"opt {flag} in.ll")'


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "text",
    [
        f'def a():\n  pass\ndef f(x,\n      flag="-dce"):\n  {RUNS}\nf(1)',
        f'def f(flag):\n  {RUNS}\n\n# why\nasync def b():\n  pass\nf("-dce")',
        f'class A:\n\tdef a(self):\n\t\tpass\n\t@staticmethod\n\tdef f(flag):\n\t\t{RUNS}\nA().f("-dce")',
        f'class A:\n  @staticmethod  # why\n\n  def f(flag):\n    {RUNS}\nA().f("-dce")',
        f'class A:\n  def a(self):\n    pass\ndef f(flag):\n  {RUNS}\nf("-dce")',
        f'@cache(\n  1)\ndef f(flag):\n  {RUNS}\nf("-dce")',
        f'if x:\n  def f(flag):\n    {RUNS}\nelse:\n  def g():\n    pass\nf("-dce")',
    ],
)
def test_a_function_is_called_however_it_is_laid_out(text, ending):
    assert commands("a.py", f"import os\n{text}\n".replace("\n", ending)) == ["opt -dce in.ll"]


def test_a_loop_over_a_known_list_follows_one_over_an_unknown_list():
    text = f'import os\ndef f(flags):\n  for flag in flags:\n    {RUNS}\nf(x)\nf(y)\nf(["-dce"])\n'
    assert "opt -dce in.ll" in commands("a.py", text)


def test_parameters_that_do_not_parse_are_said():
    with pytest.raises(PipelintError, match="near line 2"):
        commands("a.py", f"import os\ndef f((flag, b)):\n  {RUNS}\n")


@pytest.mark.parametrize(
    "text",
    [
        'def f():\n    flag = ("-d" +\n"ce")\n    return flag\nflag = f()',
        'def f():\n    flag = ("-d" +\n# why\n  "ce")\n    return flag\nflag = f()',
        'flag = \\\n  "-dce"',
        '\f\nif 1:\n\f\tflag = "-dce"',
        'é = "-dce"  # \udcff 😀\nè = "\udcff"\nflag = é',
        'x = f"{t["#("]:#x} {f"{y!r:\'>{n}}"}"; flag = "-dce"',
        'x = f"""{\n  y  # why\n}"""; flag = "-dce"',
        'x = r"\\"#", "\\\n#"; flag = "-dce"',
        '(flag) = "-dce"',
        'a = ["-dce"]\nb = *a.copy(), 1\nflag = b[0]',
        'print(flag := "-gvn" if False else "-dce")',
        'with "-gvn" if False else "-dce" as flag:\n  pass',
        'type(x).y = 1\ntype Z = int\nflag = "-dce"',
        'match "b":\n  case "a" | "c":\n    flag = "-gvn"\n  case _:\n    flag = "-dce"',
        'match "b":\n  case x if False:\n    flag = "-gvn"\n  case "b":\n    flag = "-dce"',
        'print >>out, "a"\nflag = "-dce"',
    ],
    ids=ascii,
)
def test_it_is_read_as_python_reads_it(text):
    assert commands("a.py", f"\ufeffimport os\n{text}\n{RUNS}") == ["opt -dce in.ll"]


FAULTS = [
    "x = = 1",
    "x =\ny = 1",
    "x = 'a",
    "x = $y",
    "x\xa0= 1",
    "x)",
    "if x:\ny",
    "x\n  y",
    "if x:\n    y\n  z",
    "if x:\n\t\ty\n  z",
    "print 'a'",
    "exec 'a'",
    "x = `y`",
    "x = y <> z",
    "x = ur'a'",
    "x = [y for y in a, b]",
]


@pytest.mark.parametrize("fault", FAULTS, ids=ascii)
def test_a_fault_outside_functions_refuses_the_file(fault):
    with pytest.raises(PipelintError, match=r"does not parse as Python 3, near line [345]"):
        commands("a.py", f'import os\nos.system("opt -dce in.ll")\n{fault}\n')


@pytest.mark.parametrize("fault", FAULTS, ids=ascii)
def test_a_fault_in_a_function_leaves_only_that_unread(fault):
    body = f'{fault}\nreturn "-gvn"'.replace("\n", "\n    ")
    text = f'import os\nclass A:\n  def f(self):\n    {body}\n  def g(self):\n    return "-dce"\n'
    assert commands("b.py", text + 'os.system(f"opt {A().g()} in.ll")') == ["opt -dce in.ll"]
    with pytest.raises(PipelintError, match=r"near line [456]"):
        commands("a.py", text + 'os.system(f"opt {A().f()} in.ll")')


def test_an_open_bracket_leaves_what_is_above_its_function():
    text = 'import os\nos.system("opt -dce in.ll")\ndef f():\n  g(\ndef h():\n  pass\n'
    assert commands("a.py", text) == ["opt -dce in.ll"]


@pytest.mark.parametrize(
    ("function", "is_known"),
    [
        ("def f():\n  if x: FLAGS.append(x)", False),
        ("def f():\n  g(FLAGS=1)\n  FLAGS[0] = x", False),
        ("def f(): global FLAGS; FLAGS = x", False),
        ("def f():\n  print x\n  FLAGS.append(x)", False),
        ("def f():\n  print x\n  global FLAGS", False),
        ("def f(\n  FLAGS,\n):\n  FLAGS.append(x)", True),
        ("def f():\n  FLAGS: list = []\n  FLAGS.append(x)", True),
        ('def f():\n  x = """\n  global FLAGS\n  FLAGS.append(x)\n  """', True),
    ],
)
def test_a_list_that_a_function_changes_is_not_all_known(function, is_known):
    text = f'import subprocess\nFLAGS = ["-dce"]\n{function}\nsubprocess.run(["opt", *FLAGS])'
    found = {site.command.words for site in source_of("a.py", text).sites}
    assert (found == {("opt", "-dce")}) == is_known


@pytest.mark.parametrize("line", ["def g():\n    yield 1", "x = 'yield'"])
def test_only_its_own_yield_makes_a_generator(line):
    text = f'import os\ndef f():\n  {line}\n  return "-dce"\nflag = f()\n{RUNS}'
    assert commands("a.py", text) == ["opt -dce in.ll"]


def test_the_default_of_an_option_is_found_among_any_keywords():
    option = 'p.add_argument("--flags", type=cast(str), help="a (b)", default="-dce", dest="flag")'
    assert "opt -dce in.ll" in commands("a.py", f"import os\n{option}\nflag = args.flag\n{RUNS}")


def test_nesting_is_read_up_to_the_limit():
    text = f"import os\nflag = {'str(' * 990}'-dce'{')' * 990}\n{RUNS}"
    assert commands("a.py", text) == ["opt -dce in.ll"]


def test_blocks_that_python_would_refuse_never_reach_the_parser():
    stairs = "".join(f"{' ' * depth}if x:\n" for depth in range(600))
    with pytest.raises(PipelintError, match="deeper than"):
        commands("a.py", f'import os\nos.system("opt -dce in.ll")\n{stairs}')
