"""The command line, the settings, the daemon and its jobs: the only place that wires the rest together."""
