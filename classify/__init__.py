"""Preprocessing, weighting, selection, PCA and ICA, the models, their evaluation, and the studies."""
