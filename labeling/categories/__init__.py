"""Files an article under one of the 12 categories."""
