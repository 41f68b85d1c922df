"""Real parts for tests and benchmarks: a scripted site, the command, the daemon and Redis, all on loopback."""
