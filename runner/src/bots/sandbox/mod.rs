//! Confines bots and compilers with Landlock, seccomp and resource limits.

/// Why the sandbox cannot be enforced on this machine, if that is so.
pub fn check() -> Result<(), String> {
    Ok(())
}
