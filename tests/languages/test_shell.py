import pytest

from pipelint.languages import signs
from pipelint.model import (
    Insert,
    MergeStderr,
    PipelintError,
    Release,
    Replace,
    Span,
    Splice,
    Tool,
    Unwritable,
)
from tests.languages.trial import fixed
from tests.scanning import commands, contexts, reach, sites

DCE = ["opt -dce"]


@pytest.mark.parametrize(
    "script",
    [
        "opt -dce",
        "\ufeffopt -dce\r\n",
        "'opt' \"-d\"ce # -licm",
        "\\opt $'-dce'",
        "opt \\\n  -d\\\nce",
        "opt \\\r\n  -dce",
        "opt <a -dce >b 2>&1",
        "a | b | c\nopt -dce > y",
        "A=1 B=2\nopt -dce",
        "a && opt -dce || b; c &",
        'x="$(opt -dce)"',
        "x=`opt -dce`",
        "diff <(opt -dce) b",
        "(cd x; opt -dce)",
        "f() { opt -dce; }",
        "function f {\n  opt -dce\n}",
        "for opt in a b; do opt -dce; done",
        "for ((i = 0; i < 3; i++)); do opt -dce; done",
        "while read -r f; do opt -dce; done < list",
        "if [[ $a < b && -n $c ]]; then opt -dce; fi",
        "case $x in\n opt|b) opt -dce;;\n (opt) :;; esac",
        "x=$(case a in a) opt -dce;; esac)",
        "echo $((1 << 2)) ${#a} a#b\nopt -dce",
        "A=1 env -u B C=2 time -p timeout -s KILL 5 sudo -u me nice -n 3 exec opt -dce",
        "find . -name x -exec opt -dce \\; -print",
        "bash -ec 'opt -dce'",
        'eval "opt -dce"',
        "cat <<A <<-'B'\nopt -a\nA\n\topt -b it's\n\tB\nopt -dce",
        "bash <<E\nopt -dce\nE",
        "cat <<'E' | sh\r\nopt -dce\r\nE\r\n",
        "${OPT:-opt} -dce",
        "$SUDO opt -dce",
        'run() { "$@"; }\nlog() { echo "$@"; }\nlog opt -S\nrun opt -dce',
        "$(which opt) -dce",
        "`command -v opt` -dce",
        'X="opt -dce"\n$X',
        'X=${X:-opt}\n"$X" -dce',
        "F=-dce\nG=$F\nopt ${G}",
        'F=(-dce)\nopt "${F[@]}"',
        "f() { opt $F; }\nF=-dce",
        "F=\nopt $F -dce",
        'F=()\nF+=(-dce)\nopt "${F[@]}"',
        "opt `# why` \\\n  -dce",
        "srun -n 1 perf stat -r 3 opt -dce",
        "taskset 0x3 time -o log opt -dce",
        "opt -dce\necho 'half typed",
    ],
)
def test_finds(script):
    assert commands("a.sh", script) == DCE


@pytest.mark.parametrize(
    "script",
    [
        "/opt/x -dce; x --opt -dce; opt=1; ls opt -dce; wasm-opt --dce",
        "# opt -dce",
        "echo opt -dce 'a\nopt -dce'",
        "command -v opt",
        "cat <<E > f\nopt -dce\nE",
        "python <<E\nopt -dce\nE",
        "sh script <<E\nopt -dce\nE",
        "a=(\n opt -dce\n)",
        "opt() { :; }\nopt -dce",
        "OPT=wasm-opt\n$OPT --dce",
        "OPT=a\nOPT=b\n$OPT -dce",
        "echo -Wl,--lto-newpm-passes=x",
        "opt -passes='dce",
    ],
)
def test_passes_over(script):
    assert commands("a.sh", script) == []


@pytest.mark.parametrize("launcher", ["trace", "numactl -N0", "strace -f -o log", "chrt 10", "poetry run"])
def test_any_program_may_be_a_launcher(launcher):
    assert commands("a.sh", f"{launcher} opt -dce a.ll") == ["opt -dce a.ll"]


@pytest.mark.parametrize(
    "script",
    [
        "cc -o opt -static a.ll",
        "link a.c opt -static a.ll",
        "build --mode opt -fast",
        "sudo -E echo opt -dce a.ll",
    ],
)
def test_a_word_that_is_only_spelled_like_the_tool_is_none(script):
    assert commands("a.sh", script) == []


@pytest.mark.parametrize(
    "setting",
    [
        "",
        "F=-a; read F",
        "(F=-a)",
        "f() { F=-a; }",
        "F=-a true",
    ],
)
def test_a_variable_that_nothing_sets_here_is_a_hole(setting):
    assert commands("a.sh", f"{setting}\nopt $F") == ["opt ?"]


@pytest.mark.parametrize(
    ("script", "tool", "release"),
    [
        ("opt-14 -dce", Tool.OPT, Release(14)),
        ('D=/usr/lib/llvm-9\n"$D/bin/opt" -dce', Tool.OPT, Release(9)),
        ('"$LLVM_DIR/bin/opt" -dce', Tool.OPT, None),
        ("${OPT} -dce", Tool.OPT, None),
        ("${X:-$D/bin/opt-12} -dce", Tool.OPT, Release(12)),
        ("$MLIR_OPT --cse", Tool.MLIR_OPT, None),
        ("$CC -Wl,--lto-newpm-passes=dce", Tool.LINKER, None),
        ("export LDFLAGS='-O2 -Wl,--lto-newpm-passes=dce'", Tool.LINKER, None),
        ("L=-Wl,--lto-newpm-passes=dce\ncc $L", Tool.LINKER, None),
        ("cmake -DCMAKE_EXE_LINKER_FLAGS='-s -Wl,--lto-newpm-passes=dce'", Tool.LINKER, None),
        ('RUSTFLAGS="-C passes=dce" cargo build', Tool.RUSTC, None),
        ("cargo rustc -- -C passes=dce", Tool.RUSTC, None),
    ],
)
def test_tells_the_tool(script, tool, release):
    (site,) = sites("a.sh", script)
    assert (site.command.tool, site.command.context.release) == (tool, release)


@pytest.mark.parametrize(
    ("setting", "found"),
    [
        ("F=-a; F=-b", ["opt -b"]),
        ("F=-a; F+=b", ["opt -ab"]),
        ("F=-a; for F in b; do :; done", ["opt b"]),
        ("if x; then F=-a; fi", ["opt -a", "opt ?"]),
        ("x && F=-a", ["opt -a", "opt ?"]),
        ("F=${F:--a}", ["opt -a"]),
        ("F=(-a -b)", ["opt -a"]),
        ('F=; for p in a b; do F+=" -$p"; done', ["opt -a -b"]),
        ("f() { echo -$1; }; F=$(f a)", ["opt -a"]),
        ("case $1 in a) F=-a;; *) F=-b;; esac", ["opt -a", "opt -b"]),
    ],
)
def test_a_variable_is_followed(setting, found):
    assert commands("a.sh", f"{setting}\nopt $F") == found


@pytest.mark.parametrize(
    ("setting", "found"),
    [
        ("F+=(-a)", ["opt -a"]),
        ("F=(-a); x && F+=(-b)", ["opt -a -b", "opt -a"]),
        ("F=(-a); F+=(-b); F=(-c)", ["opt -c"]),
    ],
)
def test_an_array_is_followed(setting, found):
    assert commands("a.sh", f'{setting}\nopt "${{F[@]}}"') == found


@pytest.mark.parametrize(
    ("script", "found"),
    [
        ("ls | xargs -n 1 command opt -dce -o", "opt -dce -o ?"),
        ("cat list | xargs -I{} opt -passes={} x", "opt -passes=? x"),
        ("cat list | xargs -I % opt -passes=dce,% x", "opt -passes=dce,? x"),
        ("find . -exec opt -dce {} \\;", "opt -dce ?"),
    ],
)
def test_what_xargs_and_find_fill_in_is_unknown(script, found):
    assert commands("a.sh", script) == [found]


OLD, NEW, ALL = [8], [13, 17, 22], [8, 13, 17, 22]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("if [ $LLVM_VERSION -lt 13 ]; then opt -a; else opt -b; fi; opt -c", [OLD, NEW, ALL]),
        ("if x; then opt -a; elif (( llvm_major > 12 )); then opt -b; fi", [ALL, NEW]),
        ('v=$(llvm-config --version)\ncase "$v" in 1*) opt -a;; *) opt -b;; esac', [[13, 17], [8, 22]]),
        ('[ "$LLVM" -ge 13 ] && opt -a\nopt -b', [NEW, ALL]),
        ("if (( major < 13 )); then opt -a; fi", [OLD]),
        ('F=-a\n[ $LLVM_VERSION_MAJOR -ge 13 ] && F+=" -b"\nopt $F', [NEW, OLD]),
        ('if [ -n "$USE_LLVM_RELEASE_BUILD" ]; then opt -a; fi', [ALL]),
        ("if [ $LLVM_VERSION != $SAVED_LLVM_VERSION ]; then exit; fi; opt -a", [ALL]),
        ("if opt -a </dev/null; then opt -b; fi", [ALL, "?"]),
    ],
)
def test_release_tests_are_evaluated(script, expected):
    assert reach("a.sh", script) == expected


def test_wrappers_count_as_opt():
    assert commands("a.sh", "./tidy -dce", ("tidy",)) == ["./tidy -dce"]
    assert signs.may_hold_sites("./tidy -dce", ("tidy",))
    assert not signs.may_hold_sites("./tidy -dce")


@pytest.mark.parametrize(
    ("script", "field", "expected"),
    [
        ("if opt -a </dev/null; then opt -b; fi", "expects_failure", [True, False]),
        ("opt -a || opt -b", "guarded", [True, True]),
        ("if x; then OPT=opt-11; else OPT=opt-12; fi; $OPT -a", "named", [(Release(11), Release(12))]),
        ("opt -a || exit 1", "guarded", [False]),
        ("if opt -a x >/dev/null 2>&1; then :; fi", "guarded", [False]),
        ("if opt -a x -o /dev/null; then :; fi", "guarded", [False]),
        ("if opt -verify x; then :; fi", "guarded", [False]),
        ('if [ -x "$LLVM_DIR/bin/opt" ]; then opt -a; fi', "guarded", [False]),
        ("if [ -d /usr/lib/llvm-14 ]; then opt -a; fi", "guarded", [True]),
        ("if [ $LLVM_COVERAGE$opt_overwrite = 1 ]; then opt -a; fi", "guarded", [False]),
        ("install llvm-$LLVM_VERSION && opt -a", "guarded", [False]),
        ("if [ $USE_LLVM = 1 ]; then opt -a; fi", "guarded", [False]),
        ("! opt -a", "expects_failure", [True]),
        ("if ! opt -a; then exit; fi", "expects_failure", [False]),
        ("a | opt -a; opt -b < x; opt -c > x", "piped", [True, True, False]),
    ],
)
def test_context(script, field, expected):
    assert contexts("a.sh", script, field) == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("opt -mem2reg -S -dce x # c", "opt -passes=mem2reg,dce -S x # c"),
        ("opt -licm -cfg", "opt -passes='loop(licm),cfg<a;b>'"),
        ('opt "-licm"', 'opt "-passes=loop(licm)"'),
        ("opt -mem2reg > x -dce 2>&1", "opt -passes=mem2reg,dce > x 2>&1"),
        ("opt -mem2reg 2 -dce>x", "opt -passes=mem2reg,dce 2 >x"),
        ("opt -mem2reg \\\n  -dce \\\n  -S", "opt -passes=mem2reg,dce \\\n  -S"),
        ("opt -mem2reg \\\r\n  -dce -S", "opt -passes=mem2reg,dce \\\r\n  -S"),
        ("opt -mem2reg \\\n  -dce\nls", "opt -passes=mem2reg,dce\nls"),
        ("opt -passes=a,licm,c", "opt -passes='a,loop(licm),c'"),
        ('opt -passes="a,licm"', 'opt -passes="a,loop(licm)"'),
        ("opt -passes='a',licm", "opt -passes='a,loop(licm)'"),
        ("opt -passes licm", "opt -passes 'loop(licm)'"),
        ("opt -passes=a,\\\nlicm", 'opt -passes="a,\\\nloop(licm)"'),
        ("opt -passes=$1,licm,'b'", 'opt -passes="$1,loop(licm),b"'),
        ("opt -passes=a\\<b\\>,licm", "opt -passes='a<b>,loop(licm)'"),
        ("P=a,licm\nopt -passes=$P", "P='a,loop(licm)'\nopt -passes=$P"),
        ("P=a\nopt -passes=$P,licm", 'P=a\nopt -passes="$P,loop(licm)"'),
        ("P=dce\nopt -$P", "P=dce\nopt -passes=$P"),
        ('F="-dce -licm"\nopt $F', 'F="-passes=dce,loop(licm)"\nopt $F'),
        ("F=-dce\nopt $F -licm\n# opt $F", "F='-passes=dce,loop(licm)'\nopt $F\n# opt $F"),
        ('F="-S -dce"\nopt -licm $F', "F=\"-S\"\nopt -passes='loop(licm),dce' $F"),
        ('A=-dce\nB="$A -licm"\nopt $B', "A='-passes=dce,loop(licm)'\nB=\"$A\"\nopt $B"),
        ('F=(-dce -licm)\nopt "${F[@]}"', "F=(-passes='dce,loop(licm)')\nopt \"${F[@]}\""),
        ("F=(\n -mem2reg # a\n -dce\n)\nopt ${F[*]}", "F=(\n -passes=mem2reg,dce # a\n)\nopt ${F[*]}"),
        ("F=(-mem2reg # a\n -dce)\nopt ${F[@]}", "F=(-passes=mem2reg,dce # a\n )\nopt ${F[@]}"),
        ('sh -c "opt -licm $x"', "sh -c \"opt -passes='loop(licm)' $x\""),
    ],
)
def test_writes(before, after):
    assert fixed("a.sh", before) == after


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("F=-dce\nopt $F\necho $F", "also used|exported|is printed"),
        ("F=-dce\nopt $F > log$F", "also used|exported|is printed"),
        ("F=-dce\nopt $F\nopt ${F%e}", "also used|exported|is printed"),
        ('F=-dce\nG="$F -S"\nopt $G\nls $G', "also used|exported|is printed"),
        ("export F=-dce\nopt $F\n./more.sh", "also used|exported|is printed"),
        ('F=-dce\nopt -licm "$F"', "put together"),
        ("P=licm\nopt -$P", "put together"),
        ("opt -passes=$@,licm", "array"),
        ("LDFLAGS=-Wl,--lto-newpm-passes=licm", "what reads them"),
    ],
)
def test_refuses(script, reason):
    with pytest.raises(Unwritable, match=reason):
        fixed("a.sh", script)


def test_an_unquoted_variable_takes_no_blank():
    with pytest.raises(Unwritable, match="without quotes"):
        fixed("a.sh", "P=a\nopt -passes=$P", [Splice(1, Span(8, 9), "a{b c}")])


def test_new_text_does_not_lengthen_a_name():
    with pytest.raises(Unwritable, match="run into"):
        fixed("a.sh", "opt -passes=$X,a", [Splice(1, Span(9, 10), "")])


def test_a_word_added_after_a_variable_stays_out_of_it():
    assert fixed("a.sh", "O=opt\n$O x\nls $O", [Insert(0, ("-S",))]) == "O=opt\n$O -S x\nls $O"


def test_a_quoted_pipeline_keeps_its_quotes_when_replaced():
    assert fixed("a.sh", 'opt -passes="a"', [Replace(1, ("-passes=b", "-S"))]) == 'opt -passes="b" -S'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("opt x | less", "opt x 2>&1 | less"),
        ("opt > f x # c", "opt > f x 2>&1 # c"),
        ("opt x > f", "opt x > f 2>&1"),
        ("opt x 2>&1 | less", "opt x 2>&1 | less"),
        ("opt x &> f", "opt x &> f"),
        ("opt x |& less", "opt x |& less"),
    ],
)
def test_merges_stderr(before, after):
    assert fixed("a.sh", before, [MergeStderr()]) == after


@pytest.mark.parametrize("script", ["opt x 2> log", "opt x 2>&1 > f"])
def test_stderr_that_goes_elsewhere_is_left(script):
    with pytest.raises(Unwritable, match="elsewhere"):
        fixed("a.sh", script, [MergeStderr()])


def test_locates_a_word_at_its_definition_and_the_command_at_its_use():
    text = 'P="a,licm"\nopt -passes=$P x\n'
    (site,) = sites("a.sh", text)
    assert text[slice(*site.place.locate(1, Span(10, 14)))] == "licm"
    assert text[slice(*site.place.locate(1))] == "-passes=$P"
    assert text[slice(*site.place.extent)] == "opt -passes=$P x"


@pytest.mark.parametrize("opener", ["$(", '${a:-"', "( ", "if a; then ", "a=(", '"$('])
def test_deep_nesting_is_refused(opener):
    with pytest.raises(PipelintError, match="nested"):
        sites("a.sh", "opt\n" + opener * 5000)


def test_variables_that_double_each_other_end_as_a_hole():
    script = "v0=xx\n" + "".join(f"v{i + 1}=$v{i}$v{i}$v{i}$v{i}\n" for i in range(60)) + "opt -dce $v60"
    (words,) = commands("a.sh", script)
    assert words.startswith("opt -dce ?")


def test_a_long_chain_of_variables_is_followed_only_so_far():
    script = "v0=-dce\n" + "".join(f"v{i + 1}=$v{i}\nopt $v{i + 1}\n" for i in range(900))
    found = commands("a.sh", script)
    assert (found[0], found[-1]) == ("opt -dce", "opt ?")


def test_each_function_has_its_own_local_variable():
    script = "f() { local F=-dce; opt $F; }\ng() { local F=-S; opt $F; }\nh() { opt $F; }"
    assert commands("a.sh", script) == ["opt -dce", "opt -S", "opt ?"]
