"""The record types, the migrations and all SQL."""
