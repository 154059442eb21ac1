"""What was released stays as it is, and what is new is recorded."""

import pytest
from tests.api.describe import golden, interfaces


@pytest.mark.parametrize("name", ["rust", "python", "go", "command"])
def test_the_interface_is_its_golden_file(name, built):
    recorded, found = golden(name), set(interfaces(built["holecopy"])[name]())
    assert len(recorded) > 100
    assert sorted(recorded - found) == [], "a program that was written for a release would break"
    assert sorted(found - recorded) == [], "if these names are right for good, run `make api`"
