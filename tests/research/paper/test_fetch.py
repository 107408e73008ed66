import tomllib

import pytest

from corank_tools.core.errors import InputError
from corank_tools.research.paper.corpora import MANIFEST, build_corpora
from support import output, read, real_corpus, real_files


def local_manifest(folder):
    """The real manifest, but for local repositories with the public ones' files."""
    entries = []
    for name, entry in tomllib.loads(MANIFEST.read_text()).items():
        (folder / name).mkdir()
        commit = output(
            f"tar xf {real_files('origins')}/{name}.tar.xz; git init -q;"
            "git config uploadpack.allowFilter true;"
            "git config user.name test; git config user.email test@example.org; git add .;"
            "git commit -qm pinned; git rev-parse HEAD; git rm -qr .; git commit -qm later",
            cwd=folder / name,
        )
        entries.append(
            f'[{name}]\nurl = "file://{folder / name}"\n'
            f'commit = "{commit.decode().strip()}"\npaths = {entry["paths"]}\n'
        )
    (folder / "manifest.toml").write_text("".join(entries))
    return folder / "manifest.toml"


def test_the_converted_corpora_equal_the_shared_ones(tmp_path, urdu):
    out = tmp_path / "data"
    output(
        f"python -m corank_tools.research.paper data --manifest {local_manifest(tmp_path)} {out}"
    )
    assert read(out / "urdu-en.jsonl") == urdu

    wmt = read(real_corpus("wmt12-en-es.jsonl"))
    assert read(out / "wmt12-en-es.jsonl") == [
        {k: v for k, v in r.items() if k != "quest"} for r in wmt
    ]

    ours, theirs = read(out / "potet-fr-en.jsonl"), read(real_corpus("potet-fr-en.jsonl"))
    assert [r | {"references": 0} for r in ours] == [r | {"references": 0} for r in theirs]
    # The prepared copy has 12 references fewer, and punctuates 12 others differently.
    assert sum(a["references"] != b["references"] for a, b in zip(ours, theirs)) == 24


def test_a_failed_fetch_names_the_repository_and_writes_nothing(tmp_path):
    manifest = tmp_path / "manifest.toml"
    manifest.write_text(
        f'[QualityEstimation]\nurl = "{tmp_path}/gone"\ncommit = "abc"\npaths = ["/a"]'
    )
    with pytest.raises(InputError, match="/gone: "):
        list(build_corpora(manifest, tmp_path / "data"))
    assert list((tmp_path / "data").iterdir()) == []
