"""The pages. Each view reads the request, calls one function and names a template."""
