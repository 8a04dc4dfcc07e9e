"""What the benchmarks, the clang bootstrap and the stress scripts share."""
