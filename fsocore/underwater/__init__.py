"""Underwater links: photon transport, and the pruned networks that stand in for it."""
