"""Statements that a judge confirms, and screenshots that a person approves."""
