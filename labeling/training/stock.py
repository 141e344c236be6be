"""spaCy's stock English pipelines: the parser's teacher, and the baseline that we measure against."""

import asyncio
from pathlib import Path

import spacy
from platformdirs import user_cache_path
from spacy.language import Language

VERSION = "3.8.0"


def load_stock(name: str, exclude: tuple[str, ...] = ()) -> Language:
    """Load "en_core_web_sm" or "en_core_web_md", fetched from conda-forge at first use: neither is on PyPI."""
    prefix = user_cache_path("backstory") / name
    if not _configs(prefix):
        asyncio.run(_install(f"spacy-model-{name}=={VERSION}", prefix))
    return spacy.load(_configs(prefix)[0].parent, exclude=exclude)


def _configs(prefix: Path) -> list[Path]:
    return sorted(prefix.rglob("config.cfg"))


async def _install(spec: str, prefix: Path) -> None:
    import rattler
    from rattler.package_streaming import download_and_extract

    [records] = await rattler.Gateway().query(["conda-forge"], ["noarch"], [spec], recursive=False)
    await download_and_extract(rattler.Client(), records[0].url, prefix)
