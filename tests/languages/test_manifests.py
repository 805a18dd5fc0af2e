import pytest

from pipelint.languages.manifests import llvmlite_minors


@pytest.mark.parametrize(
    ("text", "minors"),
    [
        ("llvmlite==0.43.0", {43}),
        ("llvmlite~=0.44.0", {44}),
        ("llvmlite~=0.44", set()),
        ("llvmlite<=0.44", {44}),
        ('"llvmlite >=0.41, <0.45",', {44}),
        ("llvmlite>=0.44.0dev0,<0.45", {44}),
        ("llvmlite>=0.41", set()),
        ("  - llvmlite=0.42", {42}),
        ("llvmlite==0.20", {0}),
        ("llvmlite==what  # llvmlite==0.41", set()),
    ],
)
def test_a_requirement_names_the_newest_llvmlite_that_pip_would_take(text, minors):
    assert llvmlite_minors(text, range(40, 51)) == minors
