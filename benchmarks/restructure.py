"""A hard restructure, with known answers, made from two real releases of one knowledge base.

The later release brings real rewriting and real new pages. On top of it, pages are merged with their
nearest neighbour, split, renamed, reworded and removed, and most links are updated.
"""

import random
import re
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from sklearn.feature_extraction.text import TfidfVectorizer

_FRONT_MATTER = re.compile(r"\A---\n(.*?)\n---\n", re.DOTALL)
_LINK = re.compile(r"(?<=\]\()(?!https?:)([^)#\s]+)")
_FOLDERS = ["start", "manage", "build", "connect", "account", "help"]


@dataclass(frozen=True)
class Page:
    title: str
    # The opening, then each second-level section.
    sections: list[str]
    # The old pages whose redirect would lead here.
    sources: tuple[str, ...]

    @property
    def text(self) -> str:
        return f'---\ntitle: "{self.title}"\n---\n' + "".join(self.sections)


def read_pages(folder: Path) -> dict[str, Page]:
    pages = {}
    for path in sorted(folder.rglob("*.md")):
        name, text = path.relative_to(folder).as_posix(), path.read_text()
        title = re.search(r"^title: *(.+)", text, re.MULTILINE)
        sections = re.split(r"(?m)^(?=## )", _FRONT_MATTER.sub("", text))
        pages[name] = Page(re.sub(r"[\"'\\]", "", title[1]) if title else path.stem, sections, (name,))
    return pages


def restructure(old: Path, later: Path, out: Path, seed: int) -> dict[str, str | None]:
    """Write the restructured release. Returns the new path of each page that moved, None if it went."""
    chance = random.Random(seed)
    before, pages = read_pages(old), read_pages(later)
    similarity = TfidfVectorizer(sublinear_tf=True).fit_transform(page.text for page in pages.values())
    names = list(pages)
    nearest = dict(zip(names, (similarity @ similarity.T).toarray().argsort()[:, -2], strict=True))
    waiting = [name for name in names if name in before]
    chance.shuffle(waiting)
    made = {name: page for name, page in pages.items() if name not in before}
    homes: dict[str, str | None] = {}

    def add(page: Page, stem: str) -> None:
        path = f"{chance.choice(_FOLDERS)}/{stem}.md"
        while path in made:
            path = f"{chance.choice(_FOLDERS)}/{path}"
        made[path] = _reword(page, chance)
        homes.update(dict.fromkeys(page.sources, path))

    while waiting:
        name = waiting.pop()
        page, stem, draw = pages[name], PurePosixPath(name).stem, chance.random()
        if draw < 0.12:
            made[name] = page
        elif draw < 0.17:
            homes[name] = None
        elif draw < 0.42 and (other := names[nearest[name]]) in waiting:
            waiting.remove(other)
            # The page that is taken in keeps only some of its sections.
            kept = [s for s in pages[other].sections if chance.random() < 0.5] or pages[other].sections[-1:]
            add(Page(page.title, page.sections + kept, (name, other)), stem)
        elif draw < 0.6 and len(page.sections) > 3:
            cut = chance.randint(2, len(page.sections) - 1)
            add(replace(page, sections=page.sections[:cut]), stem)
            heading = _heading(page.sections[cut])
            add(Page(heading, page.sections[cut:], ()), _slug(heading))
        elif draw < 0.8:
            title = _heading(chance.choice(page.sections[1:])) if page.sections[1:] else "Overview"
            add(replace(page, title=title), _slug(title))
        else:
            add(page, stem)

    addresses = {_address(name): home for name, home in homes.items() if home}

    def relink(link: re.Match[str]) -> str:
        home = addresses.get(_address(link[0]))
        return f"/{home}" if home and chance.random() < 0.6 else link[0]

    for path, page in made.items():
        (out / path).parent.mkdir(parents=True, exist_ok=True)
        (out / path).write_text(_LINK.sub(relink, page.text))
    return homes


def _reword(page: Page, chance: random.Random) -> Page:
    """Leave half the pages be. Of the others, drop up to 60% of the lines and 30% of the remaining words."""
    strength = max(0.0, chance.uniform(-1, 1))

    def reword(line: str) -> str:
        if line.startswith(("#", "```")) or not line.strip():
            return line
        if chance.random() < 0.6 * strength:
            return ""
        return " ".join(w for w in line.split(" ") if not w.isalpha() or chance.random() >= 0.3 * strength)

    return replace(page, sections=["\n".join(map(reword, s.split("\n"))) + "\n" for s in page.sections])


def _heading(section: str) -> str:
    return " ".join(re.findall(r"\w+", section.partition("\n")[0])) or "More"


def _slug(title: str) -> str:
    return "-".join(title.lower().split()[:5])


def _address(path: str) -> str:
    return path.lstrip("./").removeprefix("docs/").removesuffix(".md")
