import pytest

from pipelint.findings.checking import check
from pipelint.findings.rewriting import migrate
from pipelint.model import apply_edits
from tests.scanning import source_of


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.sh", "opt -passes=function(sroa) a.ll", "opt -passes='function(sroa)' a.ll"),
        ("a.sh", "opt -passes=default<O2> -S a.ll", "opt -passes='default<O2>' -S a.ll"),
        ("a.sh", "opt -passes=function($P) a.ll", 'opt -passes="function($P)" a.ll'),
        ("a.sh", "opt -passes=function(simplify-cfg) a.ll", "opt -passes='function(simplifycfg)' a.ll"),
        ("a.sh", "mlir-opt --pass-pipeline=any(cse)", "mlir-opt --pass-pipeline='any(cse)'"),
        ("Makefile", "P = loop(licm)\nx:\n\topt -p=$(P)", "P = 'loop-mssa(licm)'\nx:\n\topt -p=$(P)"),
        ("a.py", 'os.system("opt -passes=cgscc(inline)")', "os.system(\"opt -passes='cgscc(inline)'\")"),
    ],
)
def test_what_a_shell_would_not_pass_on_gets_quotes(path, before, after):
    source = source_of(path, before)
    assert "unquoted-pipeline" in [finding.rule for finding in check(source)]
    assert apply_edits(before, migrate(source).edits) == after


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", "opt -passes=dce<a.ll>b.ll"),
        ("a.sh", "P='function(sroa)'\nopt -passes=$P a.ll"),
        ("a.sh", "opt -passes=function\\(sroa\\) a.ll"),
        ("t.ll", "; RUN: opt -passes=function(sroa) %s"),
        ("a.py", 'subprocess.run("opt -passes=function(sroa) a.ll".split())'),
        ("a.py", 'run_cmd("opt -passes=function(sroa) a.ll")'),
    ],
)
def test_these_reach_opt_as_they_are(path, text):
    source = source_of(path, text)
    assert (len(source.sites), check(source)) == (1, [])
