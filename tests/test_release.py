"""What the release workflow does to a checkout."""

import re
from pathlib import Path

import datapith as dp
import pytest

from scripts.prepare_release import check_tag, with_absolute_links

ROOT = Path(__file__).parents[1]


def read(name):
    return (ROOT / name).read_text("utf-8")


def test_only_the_tag_of_this_version_passes():
    check_tag(f"v{dp.__version__}", read("Cargo.toml"), read("CHANGELOG.md"))
    with pytest.raises(SystemExit, match="make them agree"):
        check_tag("v99.0.0", read("Cargo.toml"), read("CHANGELOG.md"))
    with pytest.raises(SystemExit, match="no section"):
        check_tag(f"v{dp.__version__}", read("Cargo.toml"), "# Changelog")


def test_no_link_of_the_readme_stays_relative():
    readme = with_absolute_links(read("README.md"), "owner/name", "v1")
    targets = re.findall(r"\]\(([^)]+)\)", readme)
    assert "https://github.com/owner/name/blob/v1/docs/api.md" in targets
    assert all(target.startswith(("https://", "#")) for target in targets)
    pictures = [target for target in targets if target.endswith(".png")]
    assert pictures
    assert all(target.startswith("https://raw.githubusercontent.com/") for target in pictures)
