import pytest

from pipelint.model import Unwritable
from tests.languages.trial import fixed
from tests.scanning import commands


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("run --mount=type=cache,target=/opt a && \\\n  # why\n\n  opt \\ \r\n -dce", ["opt -dce"]),
        ('ENTRYPOINT ["opt", "-p=\\"a\\""]', ['opt -p="a"']),
        ('CMD ["sh", "-c", "opt -dce"]', ["opt -dce"]),
        ("RUN <<E\nopt -dce\nE\nRUN bash <<E\nopt -S\nE", ["opt -dce", "opt -S"]),
        ("ARG V=14\nENV F -a -b\nRUN opt-$V $F", ["opt-14 -a -b"]),
        ("ENV F=-a\nENV F=-b\nRUN opt $F", ["opt -b"]),
        ('ENV RUSTFLAGS="-C passes=a"', ["? -C passes=a"]),
        ("WORKDIR /opt\nCOPY opt -dce\nCOPY <<E f\nRUN opt -dce\nE\nRUN cat <<E\nopt -dce\nE", []),
        ("RUN <<E\n#!/usr/bin/env python3\nopt -dce\nE", []),
    ],
)
def test_finds(text, found):
    assert commands("Dockerfile", text) == found


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("RUN opt -dce \\\n  -licm \\\n  -S", "RUN opt -passes='dce,loop(licm)' \\\n  -S"),
        ('CMD ["opt", "-dce", "-licm", "-cfg"]', 'CMD ["opt", "-passes=dce,loop(licm),cfg<a;b>"]'),
        ("ENV F=-licm\nRUN opt $F", "ENV F='-passes=loop(licm)'\nRUN opt $F"),
    ],
)
def test_writes(before, after):
    assert fixed("Dockerfile", before) == after


def test_a_variable_with_another_use_is_left():
    with pytest.raises(Unwritable, match="also used"):
        fixed("Dockerfile", "ENV F=-dce\nRUN opt $F\nLABEL flags=$F")
