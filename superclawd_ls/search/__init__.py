"""Turning text into terms and vectors, and scores into a ranking."""
