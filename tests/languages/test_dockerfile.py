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
        ("ENV F -a\nENV F $F '-b'  -c\nRUN opt $F", ["opt -a -b -c"]),
        ('ENV F "-a -b"\nRUN opt $F', ["opt -a -b"]),
        ("ENV F -p=a(b;c) -q=#\nRUN opt $F", ["opt -p=a(b;c) -q=#"]),
        ("ENV F=-p=a<b>(c) G=-d\\ -e\nRUN opt $F $G", ["opt -p=a<b>(c) -d -e"]),
        ("ENV F=-a\nENV F=-b G=$F\nRUN opt $F $G", ["opt -b -a"]),
        ("ARG F=-a\nENV G ${F:--b} -c\nRUN opt $G", ["opt -a -c"]),
        ("RUN echo \"a<<b\" 'c <<d' $((1<<e))\nLABEL a <<b\nRUN opt -dce", ["opt -dce"]),
        ("RUN << E\nopt -a\nE\nRUN <<-'E-F'\n\topt -b\n\tE-F\nRUN opt -c", ["opt -a", "opt -b", "opt -c"]),
        ("RUN --network=none bash << E\r\nopt -a\r\nE\r\nRUN opt -b\r\n", ["opt -a", "opt -b"]),
        ("COPY <<E <<F d/\n  E\nRUN opt -a\nE\nRUN opt -b\nF\nRUN opt -c", ["opt -c"]),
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
        ("ENV F -dce -licm -S\nRUN opt $F", "ENV F '-passes=dce,loop(licm) -S'\nRUN opt $F"),
        (
            "ENV F -mem2reg\nENV F $F -dce -S\nRUN opt $F",
            "ENV F -passes=mem2reg,dce\nENV F $F -S\nRUN opt $F",
        ),
        ("ENV F=-licm\nRUN opt $F", "ENV F='-passes=loop(licm)'\nRUN opt $F"),
    ],
)
def test_writes(before, after):
    assert fixed("Dockerfile", before) == after


@pytest.mark.parametrize("use", ["LABEL flags=$F", "COPY <<E /run.sh\nopt $F -gvn\nE"])
def test_a_variable_with_another_use_is_left(use):
    with pytest.raises(Unwritable, match="also used"):
        fixed("Dockerfile", f"ENV F=-dce\nRUN opt $F\n{use}")
