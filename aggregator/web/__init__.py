"""The site: pages, accounts, feeds and the API."""
