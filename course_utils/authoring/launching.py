"""Where a published copy lives, and the links that open its lessons on Colab and Binder."""

import re
from urllib.parse import quote

from ..support.layout import CourseError


class Repository:
    def __init__(self, address: str) -> None:
        """From its web or clone address."""
        self.address = re.sub(r"^git@([\w.-]+):", r"https://\1/", address.strip())
        found = re.fullmatch(
            r"https?://(?:www\.)?([\w.:-]+)/([\w.~/-]+?)(?:\.git)?/?", self.address
        )
        if not found:
            raise CourseError(
                f"--repo must be a public repository's https address, but is {address!r}."
            )
        self.on_github, self.branch = "", "HEAD"
        if found[1].lower() == "github.com":
            parts = re.fullmatch(r"([^/]+/[^/]+)(?:/tree/(.+))?", found[2])
            if not parts:
                raise CourseError(
                    f"--repo must name an owner and a repository, but is {address!r}."
                )
            self.on_github, self.branch = parts[1], parts[2] or "HEAD"

    def binder(self, unit: str, lesson: str) -> str:
        source = f"git/{quote(self.address, safe='')}/HEAD"
        if self.on_github:
            source = f"gh/{self.on_github}/{quote(self.branch, safe='')}"
        page = quote(f"lab/tree/work/{unit}/{lesson}.ipynb", safe="")
        return f"https://mybinder.org/v2/{source}?urlpath={page}"

    def colab(self, unit: str, lesson: str) -> str:
        """Colab opens notebooks only from GitHub."""
        page = self.path_on_github(f"notebooks/{unit}/{lesson}.ipynb")
        return f"https://colab.research.google.com/github/{page}"

    def path_on_github(self, file: str) -> str:
        branch = "main" if self.branch == "HEAD" else self.branch  # Colab needs a branch's name
        return f"{self.on_github}/blob/{branch}/{file}"

    def package(self) -> str:
        """What pip installs."""
        return f"https://github.com/{self.on_github}/archive/{self.branch}.zip"

    def launch_links(self, unit: str, lesson: str) -> dict[str, str]:
        colab = {"Colab": self.colab(unit, lesson)} if self.on_github else {}
        return colab | {"Binder": self.binder(unit, lesson)}
