from dataclasses import replace

from fsocore import plan_network
from fsocore.planning.network.files import project_from
from fsocore.tables.importing import Answers

ENDS = "a_lat,a_lon,b_lat,b_lon"


def opened(data, name="links.csv", **answers):
    return project_from({name: data}, Answers(**answers))


def planned(text, from_site=None, **settings):
    return plan_network(replace(opened(text.encode()), **settings), from_site)
