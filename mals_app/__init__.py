"""What the pages of MALS Explorer share."""
