"""The demo: a small fictional news site, served on loopback and crawled by the real crawler."""
