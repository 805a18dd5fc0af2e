def walk(elements):
    """Every element, each before those inside it."""
    for element in elements:
        yield element
        yield from walk(element.inner or ())
