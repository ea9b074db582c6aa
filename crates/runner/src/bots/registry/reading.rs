//! Reads a bots file, and the modules that it names, from the disk.

use crate::bots::file::{self, Declaration};
use crate::bots::limits::{MAX_MODULE_BYTES, WASM_DEFAULTS};
use crate::bots::{identity, module_warning};
use cake_proto::{BotLimits, Player};
use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

/// A WebAssembly bot outside any bots file, with the default limits.
pub fn wasm_player(name: &str, path: &Path) -> Result<Player, String> {
    module_player(name.to_owned(), path, WASM_DEFAULTS)
}

pub fn module_player(name: String, path: &Path, limits: BotLimits) -> Result<Player, String> {
    let module = read_at_most(path, MAX_MODULE_BYTES, "a WebAssembly bot")?;
    let player = Player::Wasm {
        name,
        hash: identity::of_module(&module),
        limits,
        module: module.into(),
    };
    if let Some(warning) = module_warning(&player) {
        tracing::warn!("bot `{}` {warning}", player.name().escape_debug());
    }
    Ok(player)
}

pub fn read_declarations(path: &Path) -> Result<BTreeMap<String, Declaration>, String> {
    let text = crate::text::decode(read_at_most(path, file::MAX_BYTES, "a bots file")?)
        .map_err(|problem| format!("{} {problem}", path.display()))?;
    file::parse(&text).map_err(|error| format!("{}, {error}", path.display()))
}

fn read_at_most(path: &Path, most: u64, what: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(most + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    if bytes.len() as u64 > most {
        return Err(format!(
            "{} is larger than {} MiB, the limit for {what}",
            path.display(),
            most >> 20
        ));
    }
    Ok(bytes)
}
