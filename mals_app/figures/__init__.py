"""Pure functions from results to Plotly figures.

A figure is Plotly's plain dictionary, which `plotly.graph_objects.Figure` accepts. Building graph
objects instead would cost more than a live update's computing.
"""
