"""How a memory is worded for people and for assistants. Pure functions from records to text."""
