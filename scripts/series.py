#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Write the suite as a net-next series against KDIR. Nothing is sent.

The patches are described in series/: lines of "Files:" patterns, a blank line
and the message. A file goes into the last patch that has a pattern for it, but
one named after "Shares:" into the first of those patches that is not dropped.

Example: make series OUT=outgoing SIGNOFF=1 DROP='bisect trace'
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

REPO = Path(__file__).resolve().parent.parent
PLAN = REPO / "scripts/series"
TARGET = "drivers/net/hw/devmem_gpu"
SUITE = f"tools/testing/selftests/{TARGET}/"
DOCS = "Documentation/networking/devmem_gpu/"
SELFTESTS_MAKEFILE = "tools/testing/selftests/Makefile"
DOCS_INDEX = "Documentation/networking/index.rst"
HOOKED = ("MAINTAINERS", SELFTESTS_MAKEFILE, DOCS_INDEX)
LISTINGS = ("Makefile", ".gitignore")
MAX_PATCHES = 15


@dataclass
class Patch:
    """One patch. Its files are relative to the top of the tree."""

    name: str
    patterns: list[str]
    shared: list[str]
    needs: list[str]
    message: str
    files: list[str] = field(default_factory=list)


def git(where: Path, *words: str) -> str:
    """Run git and return its output."""
    return subprocess.run(["git", "-C", str(where), *words], check=True,
                          stdout=subprocess.PIPE, text=True).stdout


def read_patch(path: Path) -> Patch:
    """Read NN-name.txt."""
    head, _, message = path.read_text("utf-8").partition("\n\n")

    def values(key: str) -> list[str]:
        return " ".join(re.findall(f"^{key}:(.*)", head, re.M)).split()

    return Patch(path.stem[3:], values("Files"), values("Shares"),
                 values("Needs"), message)


def assign_files(files: list[str], patches: list[Patch],
                 kept: list[Patch]) -> None:
    """Give each file to its patch."""
    for name in files:
        short = name.removeprefix(SUITE)
        sharers = [patch for patch in kept + patches if short in patch.shared]
        takers = [patch for patch in patches
                  if any(fnmatchcase(short, each) for each in patch.patterns)]
        if not sharers and not takers:
            sys.exit(f"series: no patch in {PLAN} takes {short}")
        (sharers[0] if sharers else takers[-1]).files.append(name)


def drop(patches: list[Patch], names: list[str]) -> list[Patch]:
    """Leave out the named patches, and those that need them."""
    known = [patch.name for patch in patches]
    for name in names:
        if name not in known:
            sys.exit(f"series: DROP takes {' '.join(known)}; not {name}")
    gone = set(names)
    for patch in patches:
        if gone.intersection(patch.needs):
            gone.add(patch.name)
    return [patch for patch in patches if patch.name not in gone]


def without(listing: str, absent: list[str]) -> str:
    """The listing, less what it says of files that are not there yet."""
    folder = PurePosixPath(listing).parent
    names = set()
    for path in map(PurePosixPath, absent):
        name = str(path).removeprefix(SUITE)
        names.add(name)
        if path.suffix == ".c":
            names.add(name.removesuffix(".c") + ".o")
            if path.parent == folder:
                names |= {path.stem, path.stem + ".o"}

    def is_present(text: str) -> bool:
        return names.isdisjoint(word.removeprefix("$(OUTPUT)").strip("/:")
                                for word in text.split())

    # A rule goes as a whole, with its comment; a list, line by line.
    kept = []
    for block in (REPO / listing).read_text("utf-8").split("\n\n"):
        if re.search(r"^\$\(OUTPUT\)\S*:", block, re.M):
            lines = block.splitlines() if is_present(block) else []
        else:
            lines = [line for line in block.splitlines()
                     if line.startswith("#") or is_present(line)]
        block = re.sub(r"^\w+ [:+]?= \\\n# end of \w+$", "", "\n".join(lines),
                       flags=re.M)
        if block.strip():
            kept.append(block.strip("\n"))
    return "\n\n".join(kept) + "\n"


def insert_sorted(path: Path, among: str, text: str) -> None:
    """Put text before the first match of among that sorts after it."""
    old = path.read_text("utf-8")
    for match in re.finditer(among, old, re.M):
        if match[0].lower() > text.lower():
            at = match.start()
            path.write_text(old[:at] + text + old[at:], "utf-8")
            return
    sys.exit(f"series: found no place for our entry in {path.name}")


def add_hooks(tree: Path, kdir: Path, author: str) -> None:
    """Tell the rest of the kernel of what the tree has so far."""
    for name in HOOKED:
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(kdir / name, tree / name)
    folders = [name for name in (DOCS, SUITE) if (tree / name).exists()]
    if not folders:
        return
    insert_sorted(tree / SELFTESTS_MAKEFILE, r"^TARGETS \+= drivers/.*",
                  f"TARGETS += {TARGET}\n")
    insert_sorted(tree / "MAINTAINERS", r"^D[A-Z].*(?=\n[A-Z]:\t)",
                  f"DEVMEM TCP PAYLOAD SELFTEST\nM:\t{author}\n"
                  "L:\tnetdev@vger.kernel.org\nS:\tMaintained\n" +
                  "".join(f"F:\t{name}\n" for name in folders) + "\n")
    if DOCS in folders:
        insert_sorted(tree / DOCS_INDEX, r"^   d\w+$", "   devmem_gpu/index\n")


def commit_series(tree: Path, kdir: Path, patches: list[Patch],
                  everything: list[str], signoff: bool) -> None:
    """Commit the hooked files as they are, then each patch."""
    author = git(REPO, "var", "GIT_AUTHOR_IDENT").rsplit(" ", 2)[0]
    name, email = author.rstrip(">").split(" <")
    commit = ["-c", f"user.name={name}", "-c", f"user.email={email}", "commit",
              "-q", "--no-verify", "--no-gpg-sign", "--cleanup=whitespace"]
    git(tree, "init", "-q")
    add_hooks(tree, kdir, author)
    git(tree, "add", "-f", ".")
    git(tree, *commit, "-m", "base")

    present: list[str] = []
    for patch in patches:
        present += patch.files
        absent = sorted(set(everything) - set(present))
        for file in present:
            (tree / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPO / file, tree / file)
            if absent and Path(file).name in LISTINGS:
                (tree / file).write_text(without(file, absent), "utf-8")
        add_hooks(tree, kdir, author)
        git(tree, "add", "-f", ".")
        git(tree, *commit, "--signoff" if signoff else "--no-signoff",
            "-m", patch.message, "-m", "Assisted-by: LLM sparse")


def write_series(tree: Path, count: int, out: Path) -> None:
    """Write the patches, and fill in the cover letter."""
    author = git(tree, "log", "-1", "--format=%an%n%ae").splitlines()
    names = git(tree, "-c", f"user.name={author[0]}",
                "-c", f"user.email={author[1]}", "format-patch", f"-{count}",
                "--cover-letter", "--subject-prefix=PATCH net-next",
                "--no-signoff", "--no-base", "--no-renames", "-o", str(out))
    cover = Path(names.splitlines()[0])
    _, subject, blurb = (PLAN / "cover.txt").read_text("utf-8").split("\n\n", 2)
    cover.write_text(cover.read_text("utf-8")
                     .replace("*** SUBJECT HERE ***", subject)
                     .replace("*** BLURB HERE ***\n", blurb), "utf-8")
    print(names, end="")


def main() -> None:
    """Check the request, then build the series in a scratch repository."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kdir", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    if any(args.out.glob("*.patch")):
        sys.exit(f"series: {args.out} already holds patches")
    if (args.kdir / SUITE).exists():
        sys.exit(f"series: {args.kdir} already has the suite")

    planned = [read_patch(path) for path in sorted(PLAN.glob("[0-9]*.txt"))]
    patches = drop(planned, os.environ.get("DROP", "").split())
    everything = git(REPO, "ls-files", "-z", SUITE, DOCS).split("\0")[:-1]
    assign_files(everything, planned, patches)
    if not 0 < len(patches) <= MAX_PATCHES:
        sys.exit(f"series: netdev takes 1 to {MAX_PATCHES} patches")
    with tempfile.TemporaryDirectory() as tree:
        commit_series(Path(tree), args.kdir, patches, everything,
                      os.environ.get("SIGNOFF", "0") not in ("", "0"))
        write_series(Path(tree), len(patches), args.out.resolve())


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"series: {error}")
