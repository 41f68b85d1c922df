"""Articles from users' files, for `import`, `classify` and `study`. Every reader streams."""
