from dataclasses import replace

from fsocore import plan_network
from fsocore.planning.network.files import project_from_bytes

ENDS = "a_lat,a_lon,b_lat,b_lon"


def planned(text, from_site=None, **settings):
    return plan_network(replace(project_from_bytes(text.encode(), "links.csv"), **settings), from_site)
