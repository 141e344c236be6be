"""Invented news to link: a dam that fails over several weeks, among unrelated reports."""

import pytest

DAM = {
    "cracks": (
        "2026-03-02T09:00:00Z",
        "Inspectors find cracks in Harlow Dam spillway",
        "Inspectors have found deep cracks in the spillway of Harlow Dam, the Tessel Water Authority said.\n"
        "The chief engineer, Marta Okonedo, said that concrete repairs to the spillway would take two years.\n"
        "The reservoir behind the dam supplies drinking water to the town of Brindle and to farms along the valley.",
    ),
    "budget": (
        "2026-03-10T09:00:00Z",
        "Council refuses money for Harlow Dam repairs",
        "Brindle council voted against paying for repairs to Harlow Dam after a long and angry budget meeting.\n"
        "Councillors said that the Tessel Water Authority should fund the spillway work from its own reserves.\n"
        "Marta Okonedo warned them that the cracks were widening and that the reservoir should be lowered.",
    ),
    "flood": (
        "2026-03-20T09:00:00Z",
        "Brindle evacuated as Harlow Dam spillway collapses",
        "Four thousand people were evacuated from Brindle after the spillway of Harlow Dam collapsed in heavy rain.\n"
        "Inspectors found deep cracks in the spillway earlier this month, but the council refused money for repairs.\n"
        "Marta Okonedo of the Tessel Water Authority said that pumps were lowering the reservoir overnight.",
    ),
    "inquiry": (
        "2026-03-30T09:00:00Z",
        "Judge to lead inquiry into Harlow Dam failure",
        "A retired judge will lead a public inquiry into the failure of Harlow Dam, ministers have announced.\n"
        "The spillway collapsed in heavy rain, and four thousand people were evacuated from Brindle.\n"
        "Witnesses will include Marta Okonedo and the councillors who refused to pay for repairs to the cracks.",
    ),
    "opera": (
        "2026-03-05T09:00:00Z",
        "Soprano cancels farewell opera tour",
        "The soprano Ilse Varga has cancelled her farewell tour after losing her voice during a rehearsal.\n"
        "The Lyric Theatre said that it would refund tickets, and that an understudy would sing this month.",
    ),
    "cheese": (
        "2026-03-25T09:00:00Z",
        "Goat cheese takes top prize at dairy fair",
        "A soft goat cheese wrapped in nettles has taken the top prize at the national dairy fair.\n"
        "Its maker said that she would spend the prize money on a larger cellar and twenty more goats this month.",
    ),
}


@pytest.fixture
def news():
    """By id."""
    return {
        id_: {"id": id_, "published": published, "title": title, "text": text, "publisher": "Valley Post"}
        for id_, (published, title, text) in DAM.items()
    }


@pytest.fixture
def exported(site):
    """Gives one field of every stored article, by id."""
    return lambda field: {result["id"]: result[field] for result in site.export()}
