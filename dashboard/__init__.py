"""The Flask pages, the JSON API and the outgoing feeds."""
