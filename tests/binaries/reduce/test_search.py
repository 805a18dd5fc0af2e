from hypothesis import given
from hypothesis import strategies as st

from pipelint.binaries.reduce import trees
from pipelint.binaries.reduce.search import narrow, without_one
from pipelint.llvm.syntax import parse
from pipelint.pipeline.printer import show


@given(
    st.sets(st.integers(0, 127), min_size=1, max_size=5),
    st.integers(1, 4),
    st.sets(st.integers(0, 127), max_size=2),
)
def test_the_needed_items_are_found_in_few_trials(needed, jobs, suspects):
    tried = []

    def fails(choices):
        assert len(choices) <= jobs
        tried.extend(choices)
        return [needed <= set(choice) for choice in choices]

    assert narrow(128, fails, jobs, sorted(suspects)) == sorted(needed)
    assert len(tried) <= len(needed) * (4 * jobs + 4) + 3 * len(suspects)


def test_a_suspect_that_fails_alone_takes_one_trial():
    tried = []
    assert narrow(100, lambda choices: [tried.append(c) or 40 in c for c in choices], 2, [40]) == [40]
    assert tried == [[40]]


@given(st.integers(2, 6), st.sets(st.integers(0, 5)), st.integers(1, 4))
def test_an_item_that_is_not_needed_is_found(size, needed, jobs):
    found = without_one(size, lambda choices: [needed & {*range(size)} <= {*c} for c in choices], jobs)
    spare = sorted({*range(size)} - needed)
    assert found == ([i for i in range(size) if i != spare[0]] if spare else None)


def test_an_adaptor_goes_with_its_last_pass_and_neighbours_merge():
    tree = trees.only(parse("f(a,l(b)),c,f(l(d),e)").elements, [1, 3])
    assert (show(tree), show(trees.merged(tree))) == ("f(l(b)),f(l(d))", "f(l(b,d))")
