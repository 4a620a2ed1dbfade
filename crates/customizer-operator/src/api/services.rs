//! The services that the API server talks to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const DATABASE_PORT: i32 = 5432;
const PASSWORD_KEY: &str = "password";
const ENCRYPTION_KEY: &str = "encryptionKey";
const ENTITY: &str = "null";
const PROJECT: &str = "nvidia-nemo-customizer";
const EXCLUDED_URL: &str = "health";
const LOG_LEVEL: &str = "INFO";
const EXPORTER: &str = "otlp";
const EXPORTERS: [&str; 3] = [EXPORTER, "console", "none"];

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Endpoint {
    /// An http or https URL.
    #[schemars(length(min = 1), regex(pattern = "^http"))]
    pub endpoint: String,
}

/// The PostgreSQL database.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Database {
    /// The server's name or address.
    #[schemars(length(min = 1))]
    pub host: String,
    /// The server's port.
    #[schemars(range(min = 1, max = 65535), extend("default" = DATABASE_PORT))]
    port: Option<i32>,
    /// The database's name.
    #[schemars(length(min = 1))]
    pub database_name: String,
    pub credentials: Credentials,
}

impl Database {
    pub fn port(&self) -> i32 {
        self.port.unwrap_or(DATABASE_PORT)
    }
}

/// The database login.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Credentials {
    /// The user's name.
    #[schemars(length(min = 1))]
    pub user: String,
    /// The Secret that holds the password, not URL-escaped. The pods roll when the password changes.
    #[schemars(length(min = 1))]
    pub secret_name: String,
    /// The password's key in that Secret.
    #[schemars(extend("default" = PASSWORD_KEY))]
    password_key: Option<String>,
}

impl Credentials {
    pub fn password_key(&self) -> &str {
        self.password_key.as_deref().unwrap_or(PASSWORD_KEY)
    }
}

/// Weights & Biases.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Wandb {
    /// The Secret that holds the API key and the encryption key.
    #[schemars(length(min = 1))]
    pub secret_name: String,
    /// The API key's key in that Secret.
    #[schemars(length(min = 1), extend("default" = "apiKey"))]
    pub api_key_key: String,
    /// The encryption key's key in that Secret.
    #[schemars(extend("default" = ENCRYPTION_KEY))]
    encryption_key: Option<String>,
    /// The user or team that runs are logged under.
    #[schemars(extend("default" = ENTITY))]
    entity: Option<String>,
    /// The project that runs are logged under.
    #[schemars(extend("default" = PROJECT))]
    project_name: Option<String>,
}

impl Wandb {
    pub fn encryption_key(&self) -> &str {
        self.encryption_key.as_deref().unwrap_or(ENCRYPTION_KEY)
    }

    pub fn entity(&self) -> &str {
        self.entity.as_deref().unwrap_or(ENTITY)
    }

    pub fn project_name(&self) -> &str {
        self.project_name.as_deref().unwrap_or(PROJECT)
    }
}

/// OpenTelemetry.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Otel {
    /// Turns the OpenTelemetry SDK on.
    pub enabled: Option<bool>,
    /// The collector's URL.
    pub exporter_otlp_endpoint: Option<String>,
    /// Turns the instrumentation of Python's logging off.
    pub disable_logging: Option<bool>,
    /// URLs that are not traced.
    #[schemars(extend("default" = [EXCLUDED_URL]))]
    excluded_urls: Option<Vec<String>>,
    /// The SDK's own log level.
    #[schemars(extend("default" = LOG_LEVEL, "enum" = [LOG_LEVEL, "DEBUG"]))]
    log_level: Option<String>,
    exporter_config: Option<Exporters>,
}

/// Where each signal goes.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Exporters {
    /// Where traces go.
    #[schemars(extend("default" = EXPORTER, "enum" = EXPORTERS))]
    traces_exporter: Option<String>,
    /// Where metrics go.
    #[schemars(extend("default" = EXPORTER, "enum" = EXPORTERS))]
    metrics_exporter: Option<String>,
    /// Where logs go.
    #[schemars(extend("default" = EXPORTER, "enum" = EXPORTERS))]
    logs_exporter: Option<String>,
}

impl Otel {
    pub fn excluded_urls(&self) -> Vec<String> {
        self.excluded_urls.clone().unwrap_or_else(|| vec![EXCLUDED_URL.to_owned()])
    }

    pub fn log_level(&self) -> &str {
        self.log_level.as_deref().unwrap_or(LOG_LEVEL)
    }

    /// The exporters of traces, metrics and logs.
    pub fn exporters(&self) -> [String; 3] {
        let given = self.exporter_config.clone().unwrap_or_default();
        [given.traces_exporter, given.metrics_exporter, given.logs_exporter]
            .map(|exporter| exporter.unwrap_or_else(|| EXPORTER.to_owned()))
    }
}
