"""Batched numerical kernels. They choose a route by size; no method needs to know which."""
