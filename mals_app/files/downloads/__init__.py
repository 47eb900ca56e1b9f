"""What the pages hand out."""
