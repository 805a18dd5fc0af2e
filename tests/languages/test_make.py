import pytest

from pipelint.model import Insert, Unwritable
from tests.languages.trial import fixed
from tests.scanning import commands, reach, sites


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
    with pytest.raises(Unwritable, match=r"also used|exported"):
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
