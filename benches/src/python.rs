//! The Python package beside numpy.

use crate::Result;
use cake_tests::{Output, Sandbox, install_wheel, repo_root};

pub fn run() -> Result<()> {
    let sandbox = Sandbox::new();
    let mut python = sandbox.command(install_wheel(&sandbox).join("bin/python"));
    python
        .arg("-B")
        .arg(repo_root().join("benches/python/arrays.py"));
    print!("{}", Output::of(python).success());
    Ok(())
}
