"""Trains and scores the models that rank background links and group stories."""
