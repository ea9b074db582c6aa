use cake_runner::measure::CountingAllocator;
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn main() -> ExitCode {
    cake_coordinator::run(std::env::args_os().collect()).into()
}
