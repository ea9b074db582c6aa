//! JavaScript, on Node.js.

use super::super::entry::{Bundle, Style};
use super::super::launch::StartError;
use super::super::launchers;
use super::error::Unusable;
use super::search::{ask, installed_beside, real_path};
use super::{Build, Built, Runtime, argument, compiler, heap_mebibytes};
use std::path::Path;

pub fn inspect(program: &Path) -> Result<Runtime, Unusable> {
    let said = ask(program, &["-e", "console.log(process.execPath)"])?.stdout;
    let said = String::from_utf8_lossy(&said);
    let node = real_path(Path::new(said.lines().last().unwrap_or_default()))?;
    // Distributions keep parts of Node in these.
    let folders = ["lib", "share/nodejs", "share/icu"];
    compiler::try_out(
        Runtime {
            readable: installed_beside(&node, &folders),
            // It does not start if it may not read the system's.
            environment: vec![("OPENSSL_CONF", "/dev/null".to_owned())],
            options: |memory_bytes, _| {
                vec![format!(
                    "--max-old-space-size={}",
                    heap_mebibytes(memory_bytes)
                )]
            },
            program: node,
        },
        &["-e", "0"],
    )
}

pub fn build(build: Build) -> Result<Built, StartError> {
    let mut arguments = vec![argument(build.bundle.main())];
    if build.bundle.style() == Style::Function {
        build.add("replay.cjs", launchers::JAVASCRIPT_REPLAY.as_bytes())?;
        arguments.insert(
            0,
            build.add("launcher.cjs", launchers::JAVASCRIPT.as_bytes())?,
        );
    }
    Ok((build.toolchain, arguments))
}

/// Before version 20.19, Node takes a .js file for an ES module only if a package.json says so.
pub fn declare_modules(bundle: &Bundle, folder: &Path) -> std::io::Result<()> {
    let mut imports = false;
    let mut is_common = false;
    for (path, source) in bundle.files().filter(|(path, _)| path.ends_with(".js")) {
        let source = String::from_utf8_lossy(source);
        let is_import = |line: &str| line.starts_with("import ") || line.starts_with("export ");
        let is_module = source.lines().any(is_import);
        imports |= is_module && path == bundle.main();
        is_common |= !is_module && (source.contains("require(") || source.contains("exports"));
    }
    let package = folder.join("package.json");
    if imports && !is_common && !package.exists() {
        std::fs::write(package, r#"{"type": "module"}"#)?;
    }
    Ok(())
}
