"""The one address of a remote, however git, SSH or its forge lets it be written.

It is read from the settings on disk. Nothing is run and nobody is asked.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from memo_plugin.store import git_config, ssh_config
from memo_plugin.text.patterns import lazy

# With a scheme, or as scp writes it. One letter before the colon would be a drive.
_URL = lazy(r"[\w+.-]+://(?:[^/]*@)?([^/:]+)(?::\d*)?/(.*)|(?:[^/:]*@)?([^/\\:]{2,}):(?!//)(.*)")
_OVER_SSH = lazy(r"(?i)(?:git\+)?ssh(?:\+git)?://|(?![\w+.-]+://)")
_AZURE = "dev.azure.com"
#: The public forges, each with its other host names.
_FORGES = {
    "github.com": ("ssh.github.com", "www.github.com"),
    "gitlab.com": ("altssh.gitlab.com", "www.gitlab.com"),
    "bitbucket.org": ("altssh.bitbucket.org", "www.bitbucket.org"),
    "codeberg.org": (),
    "huggingface.co": ("hf.co",),
    _AZURE: ("ssh.dev.azure.com", "vs-ssh.visualstudio.com"),
}
_FORGE_OF = {other: forge for forge, others in _FORGES.items() for other in others}
_AZURE_PATH = lazy(
    r"v3/([^/]+)/([^/]+)/(?:_optimized/|_full/)?([^/]+)"
    r"|([^/]+)/(?:defaultcollection/)?(?:([^/]+)/)?_git/(?:_optimized/|_full/)?([^/]+)"
)
#: What Bitbucket Server puts before KEY/REPOSITORY over HTTP, and not over SSH.
_BITBUCKET_PREFIXES = ("scm/", "bitbucket/scm/", "stash/scm/", "git/scm/")


class Address(NamedTuple):
    """A remote without its scheme, account, port, letter case and ``.git``."""

    host: str
    path: str


def written(url: str) -> Address | None:
    """What the URL itself says. ``None`` if it names a folder."""
    found = _URL.fullmatch(url.strip())
    if found is None:
        return None
    host, path = filter(lambda part: part is not None, found.groups())
    return Address(host.lower(), unquote(path).lower().strip("/").removesuffix(".git").rstrip("/"))


class Remotes:
    """The settings by which one repository's URLs are read or, without one, any repository's."""

    def __init__(self, git_folder: str | None = None) -> None:
        entries = git_config.entries(git_folder)
        self.origin = next((url for key, url in entries if key == "remote.origin.url"), "")
        self._ssh = dict(entries).get("core.sshcommand", "")
        self._bases = [
            (short, key.removeprefix("url.").removesuffix(".insteadof"))
            for key, short in entries
            if key.startswith("url.") and key.endswith(".insteadof")
        ]

    def rewritten(self, url: str) -> str:
        """After ``insteadOf``, of which the longest applies."""
        fitting = (pair for pair in self._bases if url.startswith(pair[0]))
        short, base = max(fitting, key=lambda pair: len(pair[0]), default=("", ""))
        return base + url.removeprefix(short)

    def address(self, url: str) -> Address | None:
        given, url = written(url), self.rewritten(url.strip())
        found = written(url)
        if found and _OVER_SSH.match(url):
            found = found._replace(host=self._host(found.host))
        given, found = given and _at_forge(given), found and _at_forge(found)
        # One machine's mirror or proxy of a forge must not part its clones from colleagues'.
        if given and given.host in _FORGES and not (found and found.host in _FORGES):
            return given
        return found

    def spellings(self, address: Address) -> set[Address]:
        """What the other URLs of a remote say, as far as the forges and the settings tell."""
        places = list(_forge_spellings(address))
        hosts = [*ssh_config.aliases(self._ssh), *(place.host for place in places)]
        urls = {f"ssh://{host}/{place.path}" for host in hosts for place in places}
        for place in places:
            names = place.path.split("/")
            ends = ["/".join(names[at:]) for at in range(len(names))]
            urls.update(short + end for short, _ in self._bases for end in ends)
        return {one for url in urls if self.address(url) == address and (one := written(url))}

    def _host(self, alias: str) -> str:
        name = ssh_config.host_name(alias, self._ssh)
        is_tunnel = name in ("localhost", "::1") or name.startswith("127.")
        # A server's own name may be given only a route: a number, or its host for SSH.
        is_route = bool(re.fullmatch(r"[\d.]+|.*:.*", name)) or name.endswith(f".{alias}")
        return alias if is_tunnel or ("." in alias and is_route) else name


def _at_forge(address: Address) -> Address:
    host, path = _FORGE_OF.get(address.host, address.host), address.path
    if host.endswith(".visualstudio.com"):
        host, path = _AZURE, f"{host.partition('.')[0]}/{path}"
    if host == _AZURE and (found := _AZURE_PATH.fullmatch(path)):
        # The project is left out where the repository has its name.
        names = list(filter(None, found.groups()))
        return Address(host, f"{names[0]}/{names[1]}/_git/{names[-1]}")
    # On GitLab, which has subgroups, `scm` would be a group's name.
    if host not in _FORGES and "gitlab" not in host:
        for prefix in _BITBUCKET_PREFIXES:
            if path.startswith(prefix) and path.removeprefix(prefix).count("/") == 1:
                return Address(host, path.removeprefix(prefix))
    return Address(host, path)


def _forge_spellings(address: Address) -> Iterator[Address]:
    host, path = address
    yield from (Address(other, path) for other in (host, *_FORGES.get(host, ())))
    yield from (Address(host, prefix + path) for prefix in _BITBUCKET_PREFIXES)
    if host == _AZURE and path.count("/") == 3:
        owner, project, _, name = path.split("/")
        yield from (Address(other, f"v3/{owner}/{project}/{name}") for other in _FORGES[host])
        yield Address(host, f"{owner}/_git/{name}")
        for start in ("", "defaultcollection/"):
            for inner in (f"{project}/_git/{name}", f"_git/{name}"):
                yield Address(f"{owner}.visualstudio.com", start + inner)
