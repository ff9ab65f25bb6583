"""The dashboard. Start it with `fsocore app` or `streamlit run app.py`."""

import streamlit as st

from fsocore.ui.routes import MIDDLEWARE, ROUTES
from fsocore.ui.shell import main

app = st.App(main, routes=ROUTES, middleware=MIDDLEWARE)
