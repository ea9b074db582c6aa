//! Who this process is, as its results and announcements say.

use cake_proto::Machine;
use std::hash::{BuildHasher, RandomState};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Debug)]
pub struct Identity {
    /// It differs at each start, as process ids repeat in containers.
    pub id: String,
    pub host: String,
    pub machine: Machine,
    pub threads: usize,
}

impl Identity {
    pub fn new(threads: usize) -> Self {
        let host = rustix::system::uname()
            .nodename()
            .to_string_lossy()
            .into_owned();
        Identity {
            id: format!("{host}-{:08x}", random_word() >> 32),
            host,
            machine: machine(),
            threads,
        }
    }
}

/// Gives the CPU that this process runs on, and the compiler that built it.
fn machine() -> Machine {
    let build = if cfg!(debug_assertions) {
        " (a debug build)"
    } else {
        ""
    };
    Machine {
        cpu: cpu_model(),
        compiler: option_env!("CAKE_RUSTC").map(|rustc| format!("{rustc}{build}")),
    }
}

#[cfg(target_os = "linux")]
fn cpu_model() -> Option<String> {
    model_in(&std::fs::read_to_string("/proc/cpuinfo").ok()?)
}

#[cfg(not(target_os = "linux"))]
fn cpu_model() -> Option<String> {
    let mut sysctl = std::process::Command::new("/usr/sbin/sysctl");
    let output = sysctl.args(["-n", "machdep.cpu.brand_string"]).output();
    let model = String::from_utf8(output.ok()?.stdout).ok()?;
    Some(model.trim().to_owned()).filter(|model| !model.is_empty())
}

/// Reads the first CPU of `/proc/cpuinfo`. On Arm that has only the numbers of a maker and a design.
#[cfg(any(target_os = "linux", test))]
fn model_in(cpuinfo: &str) -> Option<String> {
    let field = |name: &str| {
        let mut fields = cpuinfo.lines().filter_map(|line| line.split_once(':'));
        let (_, value) = fields.find(|(key, _)| key.trim() == name)?;
        Some(Vec::from_iter(value.split_whitespace()).join(" ")).filter(|it| !it.is_empty())
    };
    let Some(name) = field("model name") else {
        let implementer = field("CPU implementer")?;
        let part = field("CPU part")?;
        return Some(format!("Arm (implementer {implementer}, part {part})"));
    };
    // A virtual machine may give only a brand, such as `AMD EPYC`.
    let is_vague = !name.contains(|character: char| character.is_ascii_digit());
    match field("cpu family").zip(field("model")).filter(|_| is_vague) {
        Some((family, model)) => Some(format!("{name} (family {family}, model {model})")),
        None => Some(name),
    }
}

/// The CPUs that this process may use: its affinity mask and its container's quota both count.
pub fn default_threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("give a number of threads from 1 to 1,024")]
pub struct ThreadsError;

/// Reads a `--threads` flag.
pub fn parse_threads(text: &str) -> Result<usize, ThreadsError> {
    text.parse()
        .ok()
        .filter(|threads| (1..=1024).contains(threads))
        .ok_or(ThreadsError)
}

/// A number from the system's entropy, for names. Games never use it.
pub fn random_word() -> u64 {
    RandomState::new().hash_one(std::process::id())
}

#[cfg(test)]
mod tests {
    use super::model_in;

    #[test]
    fn a_cpu_is_named_as_far_as_the_kernel_names_it() {
        let x86 = "model\t\t: 85\nmodel name\t: Xeon(R)  CPU @ 2.00GHz\n";
        assert_eq!(model_in(x86).unwrap(), "Xeon(R) CPU @ 2.00GHz");
        let virtual_one = "cpu family\t: 25\nmodel\t\t: 1\nmodel name\t: AMD EPYC\n";
        assert_eq!(
            model_in(virtual_one).unwrap(),
            "AMD EPYC (family 25, model 1)"
        );
        let arm = "CPU implementer\t: 0x41\nCPU part\t: 0xd0c\n";
        assert_eq!(model_in(arm).unwrap(), "Arm (implementer 0x41, part 0xd0c)");
        assert_eq!(model_in("processor\t: 0\nmodel name\t:\n"), None);
    }
}
