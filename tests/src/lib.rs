//! Tests of Cake Arena with real processes and real services.
