//! Cake Arena's benchmarks, each beside its baseline.
