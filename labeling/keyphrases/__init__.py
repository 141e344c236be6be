"""Tags: three keyphrase extractors, and a learned ranking of what they find."""
