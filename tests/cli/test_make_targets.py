"""Target-specific variables, across files."""

from tests.planting import plant

RULE = "%.bc: %.ll\n\topt $(P) $< -o $@\n"


def test_a_target_s_variable_reaches_an_included_rule(run, tmp_path):
    plant(tmp_path, {"Makefile": "P = -mem2reg\ninclude rules.mk\nx.bc: P = -dce\n", "rules.mk": RULE})
    assert run("migrate", "--from", "14", "--fix")[0] == 0
    expected = "P = -passes=mem2reg\ninclude rules.mk\nx.bc: P = -passes=dce\n"
    assert (tmp_path / "Makefile").read_text() == expected


def test_the_command_line_wins_over_a_target_s_variable(run, tmp_path):
    plant(tmp_path, {"Makefile": f"%.bc: P = -passes=dce\n{RULE}", "run.sh": "make x.bc P=-sroa\n"})
    assert run("check", "--output-format", "concise")[1].startswith("run.sh:1:13: error[legacy-flag]")
