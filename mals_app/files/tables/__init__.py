"""Tables: cells into a grid, a plan proposed for the grid, and one reader that follows the plan."""
