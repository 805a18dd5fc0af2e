import shutil
import subprocess

import pytest

from pipelint.model import Insert, Unwritable
from tests.languages.trial import fixed
from tests.scanning import commands, reach, sites, source_of


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("x:\n\t@-$(OPT) -dce $< -o $@", ["? -dce ? -o ?"]),
        ("x:\n\t$(Q)$(OPT) -a\n\t$(Q) opt -b", ["?? -a", "opt -b"]),
        ("x: y ; opt -dce", ["opt -dce"]),
        (".RECIPEPREFIX = >\nx:\n> opt -dce", ["opt -dce"]),
        ("x:\r\n\tfor f in a; do \\\r\n\t  opt -dce $$f; \\\r\n\tdone\r\n", ["opt -dce a"]),
        ("x:\n\t${O} $(F)\nO = $(D)/opt\nF ?= -a \\\n  -b # c\nF += -c", ["?/opt -a -b -c"]),
        ("V := $(strip $(shell opt -dce))", ["opt -dce"]),
        ("define run\nopt -dce $(1)\nendef\nx:\n\t$(call run,a)", ["opt -dce a"]),
        ("run = opt -dce $1\nx:\n\t$(call run,a)", ["opt -dce a"]),
        ("LDFLAGS += -Wl,--lto-newpm-passes='f(a)'", ["? -Wl,--lto-newpm-passes=f(a)"]),
        ("L = -Wl,--lto-newpm-passes=a\nx:\n\tcc $(L)", ["cc -Wl,--lto-newpm-passes=a"]),
        ("F = -a\nF = -b\nx:\n\topt $(F)", ["opt -b"]),
        ("F = -a\nx: F = -b\nx:\n\topt $(F)", ["opt -b"]),
        ("ifdef X\nF = -a\nendif\nx:\n\topt $(F)", ["opt -a", "opt ?"]),
        ("P = a b\nx:\n\topt $(addprefix -,$(P)) $(P:%=-x%)", ["opt -a -b -xa -xb"]),
        ("x:\n\t$(foreach p,a b,opt -$(p);)", ["opt -a", "opt -b"]),
        ("F := $(G)\nG = -a\nx:\n\topt $(F)", ["opt ?"]),
        ("F = $(F)\nx:\n\topt $(F)", ["opt ?"]),
        ("opt: a -dce\n# opt -dce\nOPT = -O2\nx:\n\tcc $(OPT)\n\t@echo opt -dce\n\t@# opt -dce", []),
        ("define HELP\nopt -dce runs it\nendef", []),
    ],
)
def test_finds(text, found):
    assert commands("Makefile", text) == found


RECIPE = "\topt $(F)\n"
TARGETS = [
    ("F = -a\nx: F = -b\nx y:\n" + RECIPE, "-a | -b"),
    ("F = -a\nx: F += -b\ny: F += -c\nx y z:\n" + RECIPE, "-a | -a -b | -a -c"),
    ("x: F = -a\ny: G = -b\nF =\nG =\nx y:\n\topt $(F) $(G)\n", "-a | -b"),
    ("F = -a\nx%.bc: F = -c\n%.bc: F = -b\nx1.bc y.bc z:\n" + RECIPE, "-a | -b | -c"),
    ("F = -a\nx.bc: F += -c\n%.bc: F += -b\nall: x.bc y.bc\n%.bc:\n" + RECIPE, "-a -b | -a -b -c"),
    ("F = -a\n%.o: F = -b\n%.bc:\n" + RECIPE, "-a"),
    ("F = -a\nx: F += -b\ny: F += -c\nx y: z\nz:\n" + RECIPE, "-a | -a -b | -a -c"),
    ("F = -a\nx: F += -b\ny: F += -c\nx y: $(addsuffix .bc,x)\n%.bc:\n" + RECIPE, "-a | -a -b | -a -c"),
    ("F = -a\nx: F = -b\nall: F = -c\nall: | x\nx:\n" + RECIPE, "-b"),
    ("F = -a\nx: F += -b\nall: F = -c\nall: x\nx:\n" + RECIPE, "-a -b | -c -b"),
    ("F = -a\nx.o: F = -b\n%.o: %.bc\n\t@:\n%.bc:\n" + RECIPE, "-a | -b"),
    ("F = -a\n%.bc: F += -b\ny.bc: x.bc\nx.bc:\n" + RECIPE, "-a -b | -a -b -b"),
    ("F = -a\nA = x.bc y.bc\nx.bc: F = -b\n$(A): %.bc: %.ll\nx.ll:\n" + RECIPE, "-a | -b"),
    ("F = -a\nA = x y\n$(A): F = -b\nx:\n" + RECIPE, "-b"),
    ("F = -a\nx: F = -b\nx: y\ny: x\n" + RECIPE, "-a | -b"),
    ("F = -a\nG = $(F) -c\nx: F = -b\nx y:\n\topt $(G)\n", "-a -c | -b -c"),
    ("G = -a\nx: F = -c\nx: F := $(F) $(G)\nG = -b\nx:\n" + RECIPE, "-c -a"),
    ("F = -a\nx: F ?= -b\nx:\n" + RECIPE, "-a"),
    ("override F = -a\nx: F = -b\ny: F += -c\nx y:\n" + RECIPE, "-a -c | -b"),
    ("export F = -a\nx: F = -b\nx y:\n\topt $$F\n", "-a | -b"),
    ("F = -a\nT = $1: F = -$1\n$(foreach t,x y,$(eval $(call T,$t)))\nx y z:\n" + RECIPE, "-a | -x | -y"),
    ("F = -a\nx: private F = -b\nx: y\ny:\n" + RECIPE, "-a"),
    ("private F = -a\nG := $(F)\nx:\n\topt $(F) -b $(G)\n", "-b -a"),
    ("F = -a\nundefine F\nF ?= -b\nx:\n" + RECIPE, "-b"),
    ("override F = -a\nundefine F\nx:\n" + RECIPE, "-a"),
    ("override F = -a\noverride undefine F\nF += -b\nx:\n" + RECIPE, "-b"),
    ("F = a # c\nG = b  \nH = # c\nx: I = c #d\nx:\n\topt $(F),$(G),$(H),$(I),\n", "a ,b ,,c ,"),
]


@pytest.mark.parametrize(("text", "found"), TARGETS)
def test_the_variables_of_each_target(text, found):
    assert set(commands("Makefile", text)) == {f"opt {words}" for words in found.split(" | ")}


@pytest.mark.skipif(not shutil.which("make"), reason="it takes GNU Make")
@pytest.mark.parametrize(("text", "found"), TARGETS)
def test_make_gives_each_target_the_same(tmp_path, text, found):
    (tmp_path / "Makefile").write_text(text.replace("\topt ", "\techo "))
    printed = set()
    for goal in ("all", "x", "y", "z", "x.bc", "x1.bc", "y.bc", "x.o", "x.ll"):
        done = subprocess.run(["make", "-s", goal], cwd=tmp_path, capture_output=True, text=True, check=False)
        printed.update(done.stdout.splitlines())
    assert printed == set(found.split(" | "))


def test_lists_of_targets_that_may_overlap_make_a_fix_unsafe():
    text = "X =\nY =\n$(wildcard a*): X = -dce\n$(wildcard b*): Y = -gvn\n%.bc:\n\topt $(X) $(Y)\n"
    assert any(site.assumes_external_write for site in source_of("Makefile", text).sites)


def test_every_branch_of_a_version_test_is_for_its_releases():
    text = "V := $(shell llvm-config --version)\nx:\nifeq ($(V),8)\n\topt -a\nelse\n\topt -b\nendif\n\topt -c"
    assert reach("Makefile", text) == [[8], [13, 17, 22], [8, 13, 17, 22]]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x:\n\topt -mem2reg \\\n\t  -dce \\\n\t  $<", "x:\n\topt -passes=mem2reg,dce \\\n\t  $<"),
        ("F = -dce -licm # c\nx:\n\topt $(F)", "F = -passes='dce,loop(licm)' # c\nx:\n\topt $(F)"),
        ("F = -mem2reg \\\n  -dce\nx:\n\topt $(F)", "F = -passes=mem2reg,dce\nx:\n\topt $(F)"),
        ("F = -mem2reg\nF += -dce -S\nx:\n\topt $(F)", "F = -passes=mem2reg,dce\nF += -S\nx:\n\topt $(F)"),
        ("F = -dce\nx:\n\topt $(F) -mem2reg\n", "F = -passes=dce,mem2reg\nx:\n\topt $(F)\n"),
        ("P = a,licm\nx:\n\topt -passes='$(P)'", "P = a,loop(licm)\nx:\n\topt -passes='$(P)'"),
        ("P = a\nx:\n\topt -passes=licm,$(P)", "P = a\nx:\n\topt -passes='loop(licm),$(P)'"),
        (
            "P = a\nF = -passes=licm,$(P)\nx:\n\topt $(F)",
            "P = a\nF = -passes='loop(licm),$(P)'\nx:\n\topt $(F)",
        ),
        ("x:\n\topt -passes=$(P),licm", 'x:\n\topt -passes="$(P),loop(licm)"'),
    ],
)
def test_writes(before, after):
    assert fixed("Makefile", before) == after


def test_a_word_added_after_a_variable_stays_out_of_it():
    text = "OPT = opt\nx:\n\t$(OPT) a\n\tls $(OPT)"
    assert fixed("Makefile", text, [Insert(0, ("-x=$",))]) == text.replace(" a\n", " -x='$$' a\n")


@pytest.mark.parametrize(
    "other",
    [
        "\t@echo $(F)",
        "\t$(MAKE) -C sub\nexport F",
        "y: $(F).ll",
        "\tls $(G)\nG = $(F:d%=x%)",
        "\tls $(subst a,b,$(F))",
    ],
)
def test_a_variable_with_another_use_is_left(other):
    with pytest.raises(Unwritable, match=r"also used|exported|is printed"):
        fixed("Makefile", f"F = -dce\nx:\n\topt $(F)\n{other}")


def test_the_extent_is_in_the_recipe():
    text = "OPT = opt\nF = -dce\nx:\n\t@$(OPT) $(F)\n"
    assert text[slice(*sites("Makefile", text)[0].place.extent)] == "$(OPT) $(F)"


def test_under_oneshell_a_recipe_is_one_script():
    text = (
        ".ONESHELL:\nx:\n\tcat <<E\n\topt -a\n\tE\n\tif [ $(LLVM) -lt 9 ]; then\n\topt -b\n\tfi\n\t@opt -c\n"
    )
    assert commands("Makefile", text) == ["opt -b", "opt -c"]
    assert reach("Makefile", text) == [[8], [8, 13, 17, 22]]
