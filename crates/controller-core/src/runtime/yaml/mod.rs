//! Users' YAML, read into JSON values and written back.
//!
//! Reading follows YAML 1.1 as Kubernetes' tools do: `yes` is a boolean, `0644` is octal, dates stay strings.
//! What is written means the same to a 1.1 and a 1.2 reader.
//!
//! The syntax is left to serde-saphyr's parser. Its scalar rules are not used, since they take `yEs` for a boolean.

mod read;
mod scalar;
#[cfg(test)]
mod tests;
mod write;

pub use read::{read, read_all};
pub use write::write;

/// How deep mappings and lists may be nested, with aliases expanded.
const MAX_DEPTH: usize = 64;
/// How many values all aliases of one text may expand to.
const MAX_ALIASED_VALUES: usize = 50_000;
/// How many bytes of strings all aliases of one text may expand to.
const MAX_ALIASED_BYTES: usize = 1 << 20;

/// What is wrong with a text, and where. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {problem}")]
pub struct Error {
    pub line: usize,
    pub column: usize,
    pub problem: String,
}
