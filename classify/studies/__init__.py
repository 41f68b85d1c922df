"""The experiments of Sripriya and Samundeeswari, and of Colas and Brazdil. They use no sport vocabulary."""
