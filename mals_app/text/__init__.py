"""The app's sentences about results, its equations and Python lines, and escaping."""
