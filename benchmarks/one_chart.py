"""The smallest Streamlit app with a Plotly chart: the yardstick for launching."""

import plotly.graph_objects as go
import streamlit as st

st.plotly_chart(go.Figure(go.Scatter(y=[1, 3, 2])))
