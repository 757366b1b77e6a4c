"""Readers that share no code with the writers, and take nothing on trust."""
