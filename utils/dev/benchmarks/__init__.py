"""Workloads, experiments and statistics behind utils/demo and utils/bench."""
