//! The cake game: rules, seeded cakes, strategies, plain and vector engines, and an exact solver.
