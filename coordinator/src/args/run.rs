//! The argument that names a run.

#[derive(clap::Args)]
pub struct RunArg {
    /// A run's id, or `last` for your latest
    #[arg(id = "run", value_name = "RUN|last")]
    pub name: String,
}
