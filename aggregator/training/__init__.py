"""What a site learns from its own articles and its editors."""
