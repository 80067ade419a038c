"""Readies a checkout for a package index: `python scripts/prepare_release.py OWNER/NAME REF`.

It refuses a tag that is not the version. It then points the README's links and pictures at that
tag on GitHub, because an index shows the README without the files beside it.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
TAGS = "refs/tags/"


def check_tag(tag: str, manifest: str, changelog: str) -> None:
    version = re.findall(r'^version = "(.*)"', manifest, re.M)[0]
    if tag != f"v{version}":
        sys.exit(f"the tag is {tag}, but Cargo.toml has the version {version}; make them agree")
    if f"## {version}" not in changelog.splitlines():
        sys.exit(f"CHANGELOG.md has no section for {version}; add one")


def with_absolute_links(readme: str, repository: str, revision: str) -> str:
    def absolute(link: re.Match[str]) -> str:
        is_picture, text, path = link.groups()
        if is_picture:
            return f"![{text}](https://raw.githubusercontent.com/{repository}/{revision}/{path})"
        return f"[{text}](https://github.com/{repository}/blob/{revision}/{path})"

    return re.sub(r"(!?)\[([^\]]*)\]\((?!https?:|#)([^)\s]+)\)", absolute, readme)


def main(repository: str, ref: str) -> None:
    revision = ref.split("/", 2)[-1]
    readme, manifest, changelog = (
        (ROOT / name).read_text("utf-8") for name in ("README.md", "Cargo.toml", "CHANGELOG.md")
    )
    if ref.startswith(TAGS):
        check_tag(revision, manifest, changelog)
    (ROOT / "README.md").write_text(with_absolute_links(readme, repository, revision), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
