"""The yardstick: the least that a Streamlit app can do."""

import streamlit as st

st.metric("Value", st.slider("Visibility", 0, 100, 90))
