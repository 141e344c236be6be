"""Takes stored articles through scraping, labelling and linking."""
