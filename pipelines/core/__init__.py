"""What every job shares: its declaration, progress, errors and result file."""
