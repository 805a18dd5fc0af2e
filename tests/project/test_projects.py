import pickle

import pytest

from pipelint.findings.checking import check
from pipelint.project.projects import Projects
from pipelint.project.source import scan
from tests.planting import plant

PLUGIN = """
void add(PassBuilder &PB) {
  PB.registerPipelineParsingCallback([](StringRef Name, FunctionPassManager &FPM, ArrayRef<Element>) {
    if (Name == "count-ops") { FPM.addPass(CountOps()); return true; }
    return false;
  });
}
"""


def errors(path, text="opt -passes=count-ops in.ll\n"):
    findings = check(scan(path, text, Projects().of_file(path).settings))
    return [finding.rule for finding in findings if finding.severity == "error"]


@pytest.mark.parametrize("mark", ["pipelint.toml", ".git/HEAD"])
def test_one_file_knows_the_passes_of_its_whole_project(here, mark):
    plant(here, {mark: ""})
    assert errors(str(here / "test/run.sh")) == ["unknown-pass"]
    plant(here, {"lib/Count.cpp": PLUGIN})
    assert errors(str(here / "test/run.sh")) == []


def test_with_no_mark_the_project_is_the_folder_that_the_path_starts_from(here):
    plant(here, {"lib/Count.cpp": PLUGIN, "test/run.sh": ""})
    assert errors("test/run.sh") == []
    assert errors(str(here / "test/run.sh")) == ["unknown-pass"]


def test_excluded_source_still_teaches(here):
    plant(here, {"pipelint.toml": 'exclude = ["lib"]', "lib/Count.cpp": PLUGIN})
    assert errors("run.sh") == []


def test_settings_declare_passes_and_wrappers(here):
    plant(here, {"pipelint.toml": 'extra-passes = ["count-ops"]\nopt-wrappers = ["run-opt"]'})
    assert errors("run.sh") == []
    assert errors("run.sh", "./run-opt -passes=no-such-thing in.ll\n") == ["unknown-pass"]


def test_a_library_that_has_read_the_sources_can_be_sent_to_a_worker(here):
    plant(here, {"a.cpp": 'static RegisterPass<Mine> X("mine", "");'})
    library = Projects().of_file("a.cpp").settings.library
    assert library.unported("mine").of_class == "Mine"
    assert pickle.loads(pickle.dumps(library)).find_legacy() == library.find_legacy()
