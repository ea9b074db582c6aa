//! The environment variables that a bot is given.

use std::ffi::OsString;

/// With its home folder, this is all that a confined bot's environment holds.
pub const CONFINED: [(&str, &str); 7] = [
    ("PATH", "/usr/bin:/bin"),
    ("LANG", "C.UTF-8"),
    // Libraries that start a thread for each core would spend its CPU time, and pass its limit of threads.
    ("OMP_NUM_THREADS", "1"),
    ("OPENBLAS_NUM_THREADS", "1"),
    ("MKL_NUM_THREADS", "1"),
    ("RAYON_NUM_THREADS", "1"),
    // The OpenMP of conda's numpy and PyTorch aborts if it may not choose its CPU.
    ("KMP_AFFINITY", "disabled"),
];

/// What an unconfined bot gets of ours: what finds its programs and libraries, and sizes their
/// threads. Any other variable may hold a secret, or make the bot play otherwise on another machine.
#[rustfmt::skip]
const INHERITED: &[&str] = &[
    "PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "TZ", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE",
    "LD_LIBRARY_PATH", "VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_ROOT", "PYENV_VERSION", "PYTHONHOME",
    "PYTHONPATH", "PYTHONUSERBASE", "PYTHONHASHSEED", "NODE_PATH", "JAVA_HOME", "CLASSPATH",
    "CARGO_HOME", "RUSTUP_HOME", "DOTNET_ROOT", "GOROOT", "GOPATH", "GEM_HOME", "GEM_PATH",
    "PERL5LIB", "R_LIBS", "R_LIBS_USER", "JULIA_DEPOT_PATH", "CUDA_HOME", "CUDA_VISIBLE_DEVICES",
    "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS",
];

pub fn inherited() -> impl Iterator<Item = (&'static str, OsString)> {
    let with_value = |&name| Some((name, std::env::var_os(name)?));
    INHERITED.iter().filter_map(with_value)
}
