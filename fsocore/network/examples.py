"""Two made-up networks, on the built-in weather."""

from fsocore.network.link_table import read_link_table
from fsocore.network.project import Profile, Project

_HEADER = "name,a_site,b_site,a_lat,a_lon,b_lat,b_lon,a_height_m,b_height_m,weather,preset,target_pct,radio_ghz\n"
_BAGHDAD = """
Exchange to Bank,Exchange,Bank,33.3152,44.3661,33.3153,44.3697,40,35,iraq,paper,99.9,
Bank to Hospital,Bank,Hospital,33.3153,44.3697,33.3228,44.3742,35,30,iraq,paper,99.5,
Hospital to University,Hospital,University,33.3228,44.3742,33.3266,44.3561,30,28,iraq,paper,99.9,80
University to Exchange,University,Exchange,33.3266,44.3561,33.3152,44.3661,28,40,iraq,paper,99.9,
Exchange to Data centre,Exchange,Data centre,33.3152,44.3661,33.3051,44.3583,40,25,iraq,tracked-long-haul,99.9,
"""
_NEW_YORK = """
Downtown to Brooklyn Heights,Downtown,Brooklyn Heights,40.7061,-74.0087,40.6966,-73.9952,180,60,jfk,paper,99.9,80
Brooklyn Heights to Navy Yard,Brooklyn Heights,Navy Yard,40.6966,-73.9952,40.7003,-73.9731,60,55,jfk,paper,99.9,
Navy Yard to Lower East Side,Navy Yard,Lower East Side,40.7003,-73.9731,40.7138,-73.9838,55,70,lga,paper,99.9,80
Lower East Side to Downtown,Lower East Side,Downtown,40.7138,-73.9838,40.7061,-74.0087,70,180,lga,tracked-long-haul,97,
Downtown to Jersey City,Downtown,Jersey City,40.7061,-74.0087,40.7155,-74.0338,180,120,ewr,paper,99.99,80
Jersey City to Liberty Harbor,Jersey City,Liberty Harbor,40.7155,-74.0338,40.7150,-74.0365,120,90,ewr,paper,99.5,
"""
EXAMPLES = {"new-york": "New York, on real weather", "baghdad": "Baghdad, on the synthetic year"}
_TABLES = {"new-york": _NEW_YORK, "baghdad": _BAGHDAD}
_PROFILES = {
    "new-york": {"Brooklyn Heights to Navy Yard": Profile((0, 0.5, 1.1, 1.9), (20, 22, 12, 3), (0.4, 0.9), (45, 38))},
    "baghdad": {"Exchange to Data centre": Profile((), (), (0.3, 0.8, 1.0), (24, 27, 18))},
}


def example(name: str) -> Project:
    rows, _ = read_link_table((_HEADER + _TABLES[name].lstrip()).encode(), name)
    numbered = tuple(row._replace(number=number) for number, row in enumerate(rows, 1))
    note = "This network is an example: its sites, heights and profiles are made up."
    return Project(EXAMPLES[name], numbered, profiles=_PROFILES[name], notes=(note,))
