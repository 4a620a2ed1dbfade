//! All that the children of one resource are rendered from.

use controller_core::Failure;
use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::customizer::Customizer;

pub struct Sources {
    pub customizer: Customizer,
    /// A fault here holds back only the children that need the inputs, and those that come after them.
    pub inputs: Result<Inputs, Failure>,
    pub now: Timestamp,
}

/// What the user's ConfigMaps and Secret come to. It has no `Debug`, because `dsn` holds the password.
pub struct Inputs {
    /// What `config.yaml` must mean.
    pub config: Value,
    pub dsn: String,
}

impl Sources {
    pub(super) fn inputs(&self) -> Result<&Inputs, Failure> {
        self.inputs.as_ref().map_err(Failure::clone)
    }
}
