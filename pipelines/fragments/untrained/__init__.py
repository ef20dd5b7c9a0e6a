"""Finding lumps with SAM, which needs no training."""
